#include "design/shaping.h"

#include <stdlib.h>

#include "design/cadence.h"

/* The fewest stitches of a course or of a shoulder, and of a round. */
enum { FEWEST_FLAT = 2, FEWEST_ROUND = 4 };

/* A tube that narrows fast is decreased at several seams, every other course. */
enum { MOST_SEAMS = 8 };

/* In stitches a course: by how much a line may be steeper than its seams allow. */
static const double RATE_SLACK = 0.03;

/* A count of stitches through a section, before it is rounded. */
typedef struct line {
    double ends[2];
} line;

typedef enum edge { OUTER, NECK } edge;

static int courses_of(const ks_draft *draft, int section) {
    return draft->starts[section + 1] - draft->starts[section];
}

static int *count_at(const ks_draft *draft, edge which, int course) {
    return which == OUTER ? &draft->courses[course].span : &draft->courses[course].neck;
}

static double welt_stitches(const ks_draft *draft, int section) {
    const ks_piece_section *welt = &draft->sections[section];
    const int courses = ks_draft_welt_courses(draft, section);
    double pitches = 0;
    for (int n = 0; n < courses; n++) {
        const ks_draft_course *course = &draft->courses[draft->starts[section] + n];
        pitches += course->pitch + course->pull;
    }
    return courses > 0 ? welt->widths[KS_BOTTOM] * courses / pitches : NAN;
}

/* The least squares through the stitches that each course would need. */
static line fit_line(const ks_draft *draft, int section, edge which) {
    const ks_piece_section *own = &draft->sections[section];
    if (which == OUTER && own->role == KS_WELT) {
        const double stitches = welt_stitches(draft, section);
        return (line){{stitches, stitches}};
    }
    const double *widths = which == OUTER ? own->widths : own->necks;
    const double first_pitch = draft->courses[draft->starts[section]].pitch;
    double mean = 0;
    double moment = 0;
    double spread = 0;
    for (int course = draft->starts[section]; course < draft->starts[section + 1]; course++) {
        const double share = ks_draft_share(draft, course);
        const double needed = ks_between(widths, share) / draft->courses[course].pitch;
        mean += needed / courses_of(draft, section);
        moment += (share - 0.5) * needed;
        spread += (share - 0.5) * (share - 0.5);
    }
    const bool is_level = which == OUTER ? own->trend == KS_STRAIGHT : widths[0] == widths[1];
    const double growth = is_level     ? 0
                          : spread > 0 ? moment / spread
                                       : (widths[KS_TOP] - widths[KS_BOTTOM]) / first_pitch;
    return (line){{mean - growth / 2, mean + growth / 2}};
}

double ks_best_start(const ks_draft *draft, int section) {
    return fit_line(draft, section, OUTER).ends[KS_BOTTOM];
}

/* The count that suits the straight sections from this one on, which must all share it. */
static double straight_count(const ks_draft *draft, int section, bool may_step) {
    double sum = 0;
    double courses = 0;
    for (int s = section; s < draft->section_count && draft->sections[s].trend == KS_STRAIGHT &&
                          (!draft->sections[s].steps || (may_step && s == section));
         s++) {
        const double count = ks_best_start(draft, s);
        if (!isnan(count) && draft->sections[s].role == KS_BODY) {
            sum += count * courses_of(draft, s);
            courses += courses_of(draft, s);
        }
    }
    return courses > 0 ? sum / courses : NAN;
}

/* Shaping is in pairs, so all counts are odd or all are even. */
static int paired(double count, int like, int fewest) {
    const int near = like + 2 * (int)round((ks_min(count, KS_MAX_SIDE - 1) - like) / 2);
    return near >= fewest ? near : fewest + abs(fewest - like) % 2;
}

/* The stitches to shape at each side at once, for so many a course. */
static int stitches_at_once(const ks_draft *draft, double rate, int way) {
    if (draft->is_tube && way < 0 && rate > 0.5 + RATE_SLACK && draft->seams > 1) {
        return (int)ks_max(draft->seams, ceil(rate));
    }
    const int most_transferred = way < 0 ? KS_MOST_TRANSFERRED : 1;
    const double each_course = ks_max(1, ceil(rate));
    return (int)(each_course <= most_transferred ? each_course : ceil(2 * rate));
}

/* Takes the count from `from` to `to` as the line passes them. */
static void follow(ks_draft *draft, int section, edge which, line ideal, int from, int to,
                   int *shapings) {
    const int start = draft->starts[section];
    const int courses = courses_of(draft, section);
    const int way = to > from ? 1 : -1;
    const int total = abs(to - from) / 2;
    const int lowest = section == 0 || *count_at(draft, which, start - 1) != from;
    int count = 0;
    int amount = 1;
    if (total > 0 && courses > lowest) {
        if ((ideal.ends[KS_BOTTOM] - from) * way > 1) {
            ideal.ends[KS_BOTTOM] = from + way;
        }
        if ((ideal.ends[KS_TOP] - to) * way < -1) {
            ideal.ends[KS_TOP] = to - way;
        }
        const double rate =
            ks_max((ideal.ends[KS_TOP] - ideal.ends[KS_BOTTOM]) * way, 1) / 2 / courses;
        const double needed = (double)total / (courses - lowest); /* if every course is shaped */
        amount = stitches_at_once(draft, needed <= 1 ? ks_min(rate, 1) : ks_max(rate, needed),
                                  which == OUTER ? way : -way);
        count = (total + amount - 1) / amount;
        const double first = (from + way * amount - ideal.ends[KS_BOTTOM]) * way / 2 / rate;
        ks_choose_cadence((ks_wanted_cadence){first, first + (count - 1) * amount / rate, count,
                                              lowest, courses - 1},
                          shapings);
    }
    for (int n = 0, made = 0; n < courses; n++) {
        made += made < count && shapings[made] == n;
        *count_at(draft, which, start + n) = from + 2 * way * (int)ks_min(made * amount, total);
    }
}

static double join_end(const ks_draft *draft, int section) {
    const double straight = straight_count(draft, section + 1, false);
    return isnan(straight) ? ks_best_start(draft, section + 1) : straight;
}

static void shape_edges(ks_draft *draft, int section, int from, int *scratch) {
    ks_piece_section *own = &draft->sections[section];
    const int fewest = draft->is_tube ? FEWEST_ROUND : FEWEST_FLAT;
    if (own->role == KS_BODY && own->trend == KS_EITHER_WAY) {
        own->widths[KS_BOTTOM] = from * draft->courses[draft->starts[section]].pitch;
    }
    line ideal = fit_line(draft, section, OUTER);
    if (own->role == KS_JOIN) {
        ideal = (line){{from, join_end(draft, section)}};
    } else if (own->steps) {
        /* Shaping after a step draws its corner in, so a fit would wear the step away. */
        const double step = (own->widths[KS_BOTTOM] - own[-1].widths[KS_TOP]) /
                            draft->courses[draft->starts[section]].pitch;
        const double straight = straight_count(draft, section, true);
        from = paired(isnan(straight) ? from + step : straight, from, fewest);
    }
    int to = from;
    if (own->trend != KS_STRAIGHT && !isnan(ideal.ends[KS_TOP])) {
        const double straight = straight_count(draft, section + 1, false);
        const double last =
            ks_between(ideal.ends, ks_draft_share(draft, draft->starts[section + 1] - 1));
        to = paired(!isnan(straight)       ? straight
                    : own->role == KS_JOIN ? ideal.ends[KS_TOP]
                                           : last,
                    from, fewest);
        to = own->trend == KS_EITHER_WAY || (to - from) * own->trend > 0 ? to : from;
    }
    /* Double decreases shorten an edge. For want of one course, bind off a stitch more instead. */
    from -= own->steps && from - to == 2 * courses_of(draft, section) ? 2 : 0;
    follow(draft, section, OUTER, ideal, from, to, scratch);
}

/* Between odd counts a neck is odd too, and here a closed one counts as -1. */
static void shape_neck(ks_draft *draft, int section, int *scratch) {
    const ks_piece_section *own = &draft->sections[section];
    const int closed = -(draft->courses[0].span % 2);
    const line ideal = fit_line(draft, section, NECK);
    const int below = section > 0 ? draft->courses[draft->starts[section] - 1].neck : closed;
    int counts[2] = {below, below};
    if (section > 0 && own->necks[KS_BOTTOM] != own[-1].necks[KS_TOP]) {
        counts[KS_BOTTOM] = counts[KS_TOP] =
            own->necks[KS_BOTTOM] > 0 ? paired(ideal.ends[KS_BOTTOM], below, closed) : closed;
    }
    const double growth = own->necks[KS_TOP] - own->necks[KS_BOTTOM];
    const int top = own->necks[KS_TOP] > 0 ? paired(ideal.ends[KS_TOP], below, closed) : closed;
    counts[KS_TOP] = (top - counts[KS_BOTTOM]) * growth > 0 ? top : counts[KS_TOP];
    follow(draft, section, NECK, ideal, counts[KS_BOTTOM], counts[KS_TOP], scratch);
}

static int seams_for(const ks_draft *draft) {
    double seams = 1;
    for (int section = 0; draft->is_tube && section < draft->section_count; section++) {
        if (draft->sections[section].role == KS_BODY) {
            const line ideal = fit_line(draft, section, OUTER);
            const double rate =
                (ideal.ends[KS_BOTTOM] - ideal.ends[KS_TOP]) / 2 / courses_of(draft, section);
            seams = fmax(seams, ceil(2 * (rate - RATE_SLACK)));
        }
    }
    return (int)ks_min(seams, MOST_SEAMS);
}

void ks_shape_draft(ks_draft *draft, int cast_on, int *scratch) {
    draft->seams = seams_for(draft);
    for (int section = 0; section < draft->section_count; section++) {
        shape_edges(draft, section,
                    section > 0 ? draft->courses[draft->starts[section] - 1].span : cast_on,
                    scratch);
        shape_neck(draft, section, scratch);
    }
    for (ks_draft_course *c = draft->courses; c < draft->courses + draft->course_count; c++) {
        c->neck = (int)ks_max(ks_min(c->neck, c->span - 2 * FEWEST_FLAT), 0);
    }
}
