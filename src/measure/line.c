#include "measure/line.h"

enum {
    SHORTEST_LOOK = 8,    /* stitches that must be alike for the fabric to count as plain */
    IRREGULAR_REPEAT = 6, /* what a pattern that does not repeat is smoothed over */
};

typedef struct window {
    int first, count;
} window;

/* `wanted` items from `first`, moved and then cut to fit among `total`. */
static window fitted(int first, int wanted, int total) {
    int count = wanted < total ? wanted : total;
    int latest = total - count;
    if (first < 0) {
        return (window){0, count};
    }
    return (window){first < latest ? first : latest, count};
}

static bool repeats(const ks_line_stitch *run, window look, int period) {
    for (int i = look.first; i + period < look.first + look.count; i++) {
        if (run[i].texture != run[i + period].texture) {
            return false;
        }
    }
    return true;
}

static int repeat_around(const ks_line_stitch *run, int count, int step) {
    for (int period = 1; period <= KS_LONGEST_REPEAT && period < count; period++) {
        int wanted = 2 * period > SHORTEST_LOOK ? 2 * period : SHORTEST_LOOK;
        if (repeats(run, fitted(step + 1 - wanted / 2, wanted, count), period)) {
            return period;
        }
    }
    return IRREGULAR_REPEAT;
}

/* The steps to average. Their weights form a triangle, which cancels all that has the repeat's
 * period. */
static window steps_around(const ks_line_stitch *run, int count, int step) {
    int repeat = run[step].repeat;
    return fitted(step + 1 - repeat, 2 * repeat - 1, count - 1);
}

static double weight_in(window steps, int offset, int repeat) {
    int rising = offset + 1;
    int falling = steps.count - offset;
    int weight = rising < falling ? rising : falling;
    /* In a run under two repeats long, a flat top still weighs each phase alike. */
    int top = steps.count + 1 - repeat;
    if (top < 1) {
        return 1;
    }
    return weight < top ? weight : top;
}

static ks_vec3 step_of(const ks_line_stitch *run, int step) {
    return ks_sub(run[step + 1].centre, run[step].centre);
}

static ks_vec3 heading_of(const ks_line_stitch *run, int count, int step) {
    window steps = steps_around(run, count, step);
    ks_vec3 total = {0, 0, 0};
    for (int i = 0; i < steps.count; i++) {
        total = ks_add_scaled(total, step_of(run, steps.first + i),
                              weight_in(steps, i, run[step].repeat));
    }
    return ks_unit(total);
}

static double pitch_of(const ks_line_stitch *run, int count, int step) {
    window steps = steps_around(run, count, step);
    double total = 0;
    double weights = 0;
    for (int i = 0; i < steps.count; i++) {
        double weight = weight_in(steps, i, run[step].repeat);
        total += weight * run[steps.first + i].advance;
        weights += weight;
    }
    return total / weights;
}

/* A step is the chord of an arc that turns as the headings on either side do. */
static double arc_over_chord(const ks_line_stitch *run, int count, int step) {
    int before = step > 0 ? step - 1 : step;
    int after = step + 2 < count ? step + 1 : step;
    if (before == after) {
        return 1;
    }
    double cosine = ks_clamp(ks_dot(run[before].heading, run[after].heading), -1, 1);
    double half_turn = acos(cosine) / (after - before) / 2;
    return half_turn > 1e-6 ? half_turn / sin(half_turn) : 1;
}

/* Cells meet half way between centres, and the end ones reach half a pitch outwards. */
static ks_extent span_of(const ks_line_stitch *run, int count, int stitch) {
    bool first = stitch == 0;
    bool last = stitch == count - 1;
    const ks_line_stitch *before = &run[first ? stitch : stitch - 1];
    const ks_line_stitch *after = &run[last ? stitch - 1 : stitch];
    ks_vec3 back = first ? ks_scale(before->heading, before->pitch) : step_of(run, stitch - 1);
    ks_vec3 on = last ? ks_scale(after->heading, after->pitch) : step_of(run, stitch);
    return (ks_extent){
        .start = ks_add_scaled(run[stitch].centre, back, -0.5),
        .end = ks_add_scaled(run[stitch].centre, on, 0.5),
        .size =
            ((first ? before->pitch : before->advance) + (last ? after->pitch : after->advance)) /
            2,
        .pitch = (before->pitch + after->pitch) / 2,
        .turn = ks_distance(before->heading, after->heading),
    };
}

static bool doubles_back_near(const ks_line_stitch *run, int count, int step) {
    window turns = fitted(step - SHORTEST_LOOK / 4, SHORTEST_LOOK / 2, count - 2);
    for (int i = turns.first; i < turns.first + turns.count; i++) {
        if (ks_dot(step_of(run, i), step_of(run, i + 1)) < 0) {
            return true;
        }
    }
    return false;
}

/* A multiple of the texture's repeat still cancels it. */
static int smoothed_repeat(const ks_line_stitch *run, int count, int step, ks_smoothing smoothing) {
    int repeat = repeat_around(run, count, step);
    bool moved = smoothing == KS_EVERYWHERE ||
                 (smoothing == KS_ALSO_AT_KINKS && doubles_back_near(run, count, step));
    return moved ? (IRREGULAR_REPEAT + repeat - 1) / repeat * repeat : repeat;
}

static void divide_run(ks_line_stitch *run, int count, ks_smoothing smoothing) {
    for (int step = 0; step + 1 < count; step++) {
        run[step].repeat = smoothed_repeat(run, count, step, smoothing);
        run[step].heading = heading_of(run, count, step);
    }
    for (int step = 0; step + 1 < count; step++) {
        run[step].advance =
            ks_dot(step_of(run, step), run[step].heading) * arc_over_chord(run, count, step);
    }
    for (int step = 0; step + 1 < count; step++) {
        run[step].pitch = pitch_of(run, count, step);
    }
    for (int stitch = 0; stitch < count; stitch++) {
        run[stitch].span = span_of(run, count, stitch);
    }
}

void ks_line_divide(ks_line_stitch *line, int count, ks_vec3 lone_cell, ks_smoothing smoothing) {
    for (int first = 0; first < count; first++) {
        int length = 0;
        while (first + length < count && line[first + length].present) {
            length++;
        }
        if (length == 1) {
            ks_vec3 centre = line[first].centre;
            line[first].span = (ks_extent){ks_add_scaled(centre, lone_cell, -0.5),
                                           ks_add_scaled(centre, lone_cell, 0.5),
                                           ks_norm(lone_cell), ks_norm(lone_cell), 0};
        } else if (length > 1) {
            divide_run(line + first, length, smoothing);
        }
        first += length;
    }
}
