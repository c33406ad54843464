/* A flare is told from shaping by the width of a stitch, which falls from the edge inwards. No
 * fixed margin would do: it is three courses deep in jersey, and may be most of a short rib. */
#include "measure/body.h"

#include "base/vec3.h"

enum { EDGE_COURSES = 2, PATTERN_COURSES = 4, LEAST_REACH = 4 };

/* A flare goes on while its stitches narrow by this share within reach. A wider piece's flare is
 * deeper and gentler, so the reach is a share of its stitches. */
static const double LEAST_FALL = 0.004, REACH = 0.2;

/* Stitches that widen again by this share are the body's, whatever narrower part lies beyond. */
static const double MOST_RISE = 0.01;

/* A tag has under this share of the stitches of the course that it hangs from. */
static const double WIDEST_TAG = 0.4;

/* The courses as seen from one end. */
typedef struct end {
    const ks_body_course *outermost;
    int inwards, count;
} end;

typedef struct flare {
    int depth;
    double pitch; /* of the fabric at its foot */
} flare;

static const ks_body_course *course_at(end from, int depth) {
    return from.outermost + (long)from.inwards * depth;
}

/* Over two courses, since the yarn turns at alternate sides. */
static double pitch_at(end from, int depth) {
    const ks_body_course *outer = course_at(from, depth);
    const ks_body_course *inner = course_at(from, depth + 1);
    return (outer->width + inner->width) / (outer->stitches + inner->stitches);
}

static bool is_like_the_end(end from, int depth) {
    bool alike = false;
    for (int i = 0; i < PATTERN_COURSES && !alike; i++) {
        alike = course_at(from, i)->make_up == course_at(from, depth)->make_up;
    }
    return alike;
}

/* A band of other stitches is wide in its own right, and past its middle the next one pulls it. */
static int deepest_foot(end from) {
    for (int depth = PATTERN_COURSES; depth < from.count; depth++) {
        if (!is_like_the_end(from, depth)) {
            return (depth - 1) / 2;
        }
    }
    return from.count - EDGE_COURSES - 1;
}

/* The depth to which an end is rolled up. Its own edge may stand out straight. */
static int roll_depth(end from, int deepest) {
    int depth = 0;
    for (int next = 1; next <= deepest && 2 * next < from.count && next <= depth + PATTERN_COURSES;
         next++) {
        depth = course_at(from, next)->rolled ? next : depth;
    }
    return depth;
}

/* A roll that is bent, as round a tube, stretches the courses on its outside. So its flare falls
 * from the widest of them, and may rise again at each turn. */
static flare find_flare(end from) {
    const int deepest = deepest_foot(from);
    const int roll = roll_depth(from, deepest);
    const int reach = (int)ks_max(LEAST_REACH, REACH * from.outermost->stitches);
    int foot = 1;
    for (int depth = foot + 1; depth <= roll; depth++) {
        foot = pitch_at(from, depth) > pitch_at(from, foot) ? depth : foot;
    }
    for (int depth = foot + 1; depth <= deepest && depth <= ks_max(foot, roll) + reach; depth++) {
        double change = pitch_at(from, depth) / pitch_at(from, foot) - 1;
        if (change > MOST_RISE && depth >= PATTERN_COURSES && depth > roll) {
            break;
        }
        foot = change < -LEAST_FALL ? depth : foot;
    }
    return (flare){foot + 1, pitch_at(from, foot)};
}

static double without(flare spread, int depth, const ks_body_course *course) {
    return depth < spread.depth ? ks_min(course->width, spread.pitch * course->stitches)
                                : course->width;
}

int ks_tag_courses(const ks_body_course *courses, int count, int inwards) {
    const end from = {inwards > 0 || count == 0 ? courses : courses + count - 1, inwards, count};
    int tag = 0;
    double most = 0;
    for (int depth = 0; depth < count - 2 * EDGE_COURSES; depth++) {
        tag = most < WIDEST_TAG * course_at(from, depth)->stitches ? depth : tag;
        most = ks_max(most, course_at(from, depth)->stitches);
    }
    return tag;
}

double ks_body_width(ks_body_course *courses, int count) {
    if (count <= 2 * EDGE_COURSES) {
        const double middle =
            count > 0 ? ks_max(courses[(count - 1) / 2].width, courses[count / 2].width) : 0;
        for (int i = 0; i < count; i++) {
            courses[i].clear_width = middle;
        }
        return middle;
    }
    flare bottom = find_flare((end){courses, 1, count});
    flare top = find_flare((end){courses + count - 1, -1, count});
    double widest = 0;
    for (int i = EDGE_COURSES; i < count - EDGE_COURSES; i++) {
        courses[i].clear_width =
            ks_min(without(bottom, i, &courses[i]), without(top, count - 1 - i, &courses[i]));
        widest = ks_max(widest, courses[i].clear_width);
    }
    for (int i = 0; i < count; i++) {
        const ks_body_course *inner =
            &courses[(int)ks_clamp(i, EDGE_COURSES, count - 1 - EDGE_COURSES)];
        courses[i].clear_width = inner->clear_width * (courses[i].stitches / inner->stitches);
    }
    return widest;
}
