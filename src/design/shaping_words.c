#include "design/shaping_words.h"

#include <stdlib.h>

enum { LONGEST_CYCLE = 16 };

/* The outer edges of a section, or those of its neck. */
typedef struct edges {
    FILE *stream;
    const ks_draft *draft;
    bool of_neck;
    int end; /* the course after the section */
} edges;

/* The stitches that a course has gained on the one below it. */
static int gain_at(const edges *e, int course) {
    const ks_draft_course *own = &e->draft->courses[course];
    return course == 0 ? 0 : e->of_neck ? own[-1].neck - own->neck : own->span - own[-1].span;
}

static int next_shaping(const edges *e, int course) {
    while (course < e->end && gain_at(e, course) == 0) {
        course++;
    }
    return course;
}

static bool divides_or_joins(const edges *e, int course) {
    const ks_draft_course *own = &e->draft->courses[course];
    return e->of_neck && (own->neck == 0 || own[-1].neck == 0);
}

static void write_round_action(const edges *e, int course) {
    const ks_draft *draft = e->draft;
    const int gain = gain_at(e, course);
    const char *verb = gain > 0 ? "Increase" : "Decrease";
    int widest = 0;
    for (int other = 0; other < draft->course_count; other++) {
        widest = draft->courses[other].span > draft->courses[widest].span ? other : widest;
    }
    if (draft->seams == 1 || course <= widest) {
        verb = gain < -2 * KS_MOST_TRANSFERRED ? "Bind off" : gain > 2 ? "Cast on" : verb;
        (void)fprintf(e->stream, "  %s %d at each side of the seam", verb, abs(gain) / 2);
    } else if (gain % draft->seams == 0 && gain / draft->seams % 2 == 0) {
        (void)fprintf(e->stream, "  %s %d at each of %d seams", verb, abs(gain) / draft->seams,
                      draft->seams);
    } else {
        (void)fprintf(e->stream, "  %s %d, a pair at each of %d seams in turn", verb, abs(gain),
                      draft->seams);
    }
}

static void write_action(const edges *e, int course) {
    const int gain = gain_at(e, course);
    const char *verb = gain > 2                          ? "Cast on"
                       : gain > 0                        ? "Increase"
                       : gain < -2 * KS_MOST_TRANSFERRED ? "Bind off"
                                                         : "Decrease";
    if (divides_or_joins(e, course)) {
        (void)fprintf(e->stream, "  %s the middle %d, and %s",
                      gain < -2  ? "Bind off"
                      : gain > 0 ? "Cast on"
                                 : verb,
                      abs(gain), gain < 0 ? "knit the two sides apart" : "join the two sides");
    } else if (e->draft->is_tube) {
        write_round_action(e, course);
    } else {
        (void)fprintf(e->stream, "  %s %d at each %s", verb, abs(gain) / 2,
                      e->of_neck ? "neck edge" : "side");
    }
}

/* Like shapings, each after the next of some intervals. */
typedef struct rhythm {
    int intervals[LONGEST_CYCLE], cycle, times, last;
} rhythm;

static rhythm rhythm_of(const edges *e, int after, int first, int cycle) {
    rhythm found = {.cycle = cycle, .last = after};
    for (int course = first; course < e->end; course = next_shaping(e, course + 1)) {
        int *interval = &found.intervals[found.times % cycle];
        *interval = found.times < cycle ? course - found.last : *interval;
        if (found.times > 0 &&
            (gain_at(e, course) != gain_at(e, first) || *interval != course - found.last ||
             abs(*interval - found.intervals[0]) > 1 || divides_or_joins(e, first) ||
             found.intervals[0] == 0)) {
            break;
        }
        found.times++;
        found.last = course;
    }
    return found;
}

/* A cycle of several intervals must come round twice to be worth its words. */
static rhythm longest_rhythm(const edges *e, int after, int first) {
    rhythm best = rhythm_of(e, after, first, 1);
    for (int cycle = 2; cycle <= LONGEST_CYCLE; cycle++) {
        const rhythm other = rhythm_of(e, after, first, cycle);
        best = other.times > best.times && other.times >= 2 * cycle ? other : best;
    }
    return best;
}

static void write_rhythm(FILE *stream, const rhythm *r) {
    if (r->times == 1) {
        return;
    }
    if (r->cycle == 1 && r->intervals[0] == 1) {
        (void)fprintf(stream, " every course, %d times", r->times);
        return;
    }
    (void)fputs(" every", stream);
    for (int i = 0; i < r->cycle; i++) {
        (void)fprintf(stream, "%s %d",
                      i == 0             ? ""
                      : i + 1 < r->cycle ? ","
                                         : " and",
                      r->intervals[i]);
    }
    (void)fprintf(stream, " courses%s, %d times", r->cycle > 1 ? " in turn" : "", r->times);
}

static void write_straight(FILE *stream, int courses) {
    if (courses > 0) {
        (void)fprintf(stream, "  Knit %d course%s\n", courses, courses == 1 ? "" : "s");
    }
}

/* "Every 8 courses" is: knit 8, and then shape. So a rhythm starts an interval before its first
 * shaping, and a shaping that comes too soon for that is told by itself. */
static void write_edges(const edges *e, int start) {
    int done = start;
    for (int course = next_shaping(e, start); course < e->end; course = next_shaping(e, done + 1)) {
        rhythm best = longest_rhythm(e, done, course);
        int from = done;
        const int interval = next_shaping(e, course + 1) - course;
        for (int lead = interval - 1; lead <= interval + 1; lead++) {
            const bool fits = lead > 0 && course - lead >= done;
            const rhythm other = fits ? longest_rhythm(e, course - lead, course) : best;
            from = other.times > best.times ? course - lead : from;
            best = other.times > best.times ? other : best;
        }
        write_straight(e->stream, (best.times == 1 ? course : from) - done);
        write_action(e, course);
        write_rhythm(e->stream, &best);
        done = best.last;
        if (e->of_neck) {
            (void)fprintf(e->stream, ": a gap of %d\n", e->draft->courses[done].neck);
        } else {
            (void)fprintf(e->stream, ": %d stitches\n", ks_draft_stitches(e->draft, done));
        }
    }
    write_straight(e->stream, e->end - done);
}

void ks_write_shaping(FILE *stream, const ks_draft *draft, int section) {
    const int start = draft->starts[section];
    const edges outer = {stream, draft, false, draft->starts[section + 1]};
    const edges neck = {stream, draft, true, outer.end};
    const bool shapes_neck = next_shaping(&neck, start) < neck.end;
    if (!shapes_neck || next_shaping(&outer, start) < outer.end) {
        write_edges(&outer, start);
        if (shapes_neck) {
            (void)fprintf(stream, "  At the same time, from course %d:\n", start + 1);
        }
    }
    if (shapes_neck) {
        write_edges(&neck, start);
    }
}
