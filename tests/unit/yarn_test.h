/* Small fabrics for the tests of the stitch graph and the yarn. */
#ifndef KS_TESTS_YARN_TEST_H
#define KS_TESTS_YARN_TEST_H

#include <stdio.h>

#include "repeat/periodic_cell.h"
#include "team_test.h"
#include "yarn/model.h"

enum { MOST_CELLS = 1024 };

/* Every type of stitch, an increase, a decrease, and a neckline that takes a second yarn. */
#define MIXED_ROWS ".kk..pk. .kpktkk. kkmkkpkk kpkptkmk kkkkkkkk .kpkpkk."

/* It must not move once it is drawn. */
typedef struct drawing {
    ks_chart chart;
    uint8_t tile[MOST_CELLS];
    ks_zone zones[KS_NONE + 1];
} drawing;

static inline void draw_plain(drawing *d, int wales, int courses) {
    *d = (drawing){
        .chart = {wales, courses, wales, courses, d->tile, KS_NONE + 1, .zones = d->zones}};
    const double lengths[KS_NONE + 1] = {[KS_KNIT] = 20, [KS_PURL] = 21, [KS_TUCK] = 19};
    for (ks_stitch_type type = KS_KNIT; type <= KS_NONE; type++) {
        d->zones[type] = (ks_zone){.type = type, .length = lengths[type]};
    }
}

/* Rows of the letters "kptm.", top row first, with a space between rows. */
static inline void draw(drawing *d, const char *rows) {
    const char *letters = "kptm.";
    int wales = (int)strcspn(rows, " ");
    int courses = ((int)strlen(rows) + 1) / (wales + 1);
    draw_plain(d, wales, courses);
    for (int n = 0; n < wales * courses; n++) {
        char letter = rows[(courses - 1 - n / wales) * (wales + 1) + n % wales];
        d->tile[n] = (uint8_t)(strchr(letters, letter) - letters);
    }
}

static inline int random_below(uint64_t *seed, int limit) {
    return (int)(next_random(seed) * limit);
}

static inline ks_vec3 random_vector(uint64_t *seed, double size) {
    ks_vec3 v;
    v.x = size * (2 * next_random(seed) - 1);
    v.y = size * (2 * next_random(seed) - 1);
    v.z = size * (2 * next_random(seed) - 1);
    return v;
}

/* The same for a point on any number of ranks. */
static inline ks_vec3 random_at(const ks_layout *layout, ks_index point, uint64_t seed,
                                double size) {
    seed = seed * 1000003 + (uint64_t)id_of_index(layout, point) * 7919;
    return random_vector(&seed, size);
}

static inline ks_graph graph_of(const drawing *d, ks_form form) {
    return ks_chart_graph(&d->chart, form, &(ks_model_settings){.segments = 12});
}

/* Draws until the chart can be knitted. `holes` is the share of cells with no stitch. */
static inline void draw_at_random(drawing *d, ks_form form, double holes, uint64_t *seed) {
    const uint8_t types[] = {KS_KNIT, KS_KNIT, KS_KNIT, KS_PURL,
                             KS_PURL, KS_PURL, KS_TUCK, KS_MISS};
    ks_graph graph;
    do {
        int wales = (form == KS_TUBE ? 4 : 1) + random_below(seed, 9);
        int courses = 1 + random_below(seed, 9);
        draw_plain(d, wales, courses);
        for (int n = 0; n < wales * courses; n++) {
            bool empty_needle = n < wales || d->tile[n - wales] == KS_NONE;
            uint8_t type = types[random_below(seed, empty_needle ? 6 : 8)];
            d->tile[n] = next_random(seed) < holes ? KS_NONE : type;
        }
        graph = graph_of(d, form);
    } while (!ks_chart_check(&graph, &(ks_error){0}));
}

static inline ks_settings default_settings(void) {
    return (ks_settings){.yarn = {.diameter = 1.2,
                                  .core_diameter = 1.2,
                                  .firmness = 1,
                                  .linear_density = 6e-10,
                                  .bending = 0.045},
                         .model = {.segments = 12, .spheres = 8, .grip = 1}};
}

/* A yarn that fills its loops. */
static inline ks_settings soft_settings(ks_relaxation relaxation) {
    ks_settings s = default_settings();
    s.relaxation = relaxation;
    s.yarn.fill = 0.07;
    s.yarn.firmness = 1.5;
    s.yarn.core_diameter = 0.42;
    s.model.spheres = KS_SOFT_SPHERES;
    return s;
}

static const ks_pitch TEST_PITCH = {4.9, 3.8};

/* Laid flat, in blocks so small that most terms cross between them. */
static inline ks_yarn_plan plan_of(const drawing *d, ks_form form, const ks_settings *settings) {
    ks_yarn_plan plan = {.graph = graph_of(d, form),
                         .material = ks_material_of(settings, &d->chart, 0),
                         .scene = {.start = ks_uniform_surface(&TEST_PITCH)},
                         .find_jersey = ks_relax_jersey,
                         .block_side = 2};
    plan.graph.segments = settings->model.segments;
    return plan;
}

static inline ks_yarn *knit(ks_team *team, const ks_yarn_plan *plan) {
    ks_yarn *yarn = NULL;
    ks_error error = {0};
    if (!ks_yarn_create(&yarn, team, plan, &error)) {
        fail_msg("%s", error.message);
    }
    return yarn;
}

static inline void jitter(ks_yarn *yarn, uint64_t seed, double size) {
    for (ks_index i = 0; i < yarn->layout.point_count; i++) {
        yarn->position[i] = ks_add(yarn->position[i], random_at(&yarn->layout, i, seed, size));
    }
}

static inline ks_evaluation evaluate(ks_yarn *yarn, const ks_vec3 *velocity, ks_vec3 *force) {
    ks_evaluation evaluation = {0};
    ks_error error = {0};
    if (!ks_yarn_forces(yarn, 0, yarn->position, velocity, force, &evaluation, &error)) {
        fail_msg("%s", error.message);
    }
    return evaluation;
}

static inline void expect_near(const char *what, double value, double expected, double tolerance) {
    if (!(fabs(value - expected) <= tolerance)) {
        fprintf(stderr, "%s is %.9g, not within %.3g of %.9g\n", what, value, tolerance, expected);
        fail();
    }
}

/* All of a fabric's yarn in one row, found by following it from each start. */
typedef struct thread {
    int count;
    bool *bound_off;
    ks_loop_id *place;
    ks_index *point;
    int *slot_of;       /* each point */
    float *rest_length; /* of the segment that feels this slot and the next three */
    double *along;      /* the yarn before that segment, with a long way between two yarns */
} thread;

/* `yarn` is on a team of one. */
static inline thread follow_yarn(ks_yarn *yarn, ks_pool *pool) {
    ks_index points = yarn->layout.point_count;
    thread t = {0,
                KS_NEW(pool, bool, points),
                KS_NEW(pool, ks_loop_id, points),
                KS_NEW(pool, ks_index, points),
                KS_NEW(pool, int, points),
                KS_NEW(pool, float, points),
                KS_NEW(pool, double, points)};
    double along = 0;
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        ks_loop stitch = ks_graph_loop(&yarn->graph, ks_own_loop(yarn, i));
        along += 1000;
        for (bool more = stitch.entry == KS_TIED_END; more;) {
            ks_piece piece = ks_piece_of(&yarn->graph, &stitch);
            ks_id first = ks_numbering_first_point(&yarn->numbering, stitch.id);
            for (int k = 0; k < piece.point_count; k++, t.count++) {
                t.point[t.count] = (ks_index)first + k;
                t.slot_of[first + k] = t.count;
                if (t.count > 0) {
                    t.rest_length[t.count - 1] = (float)ks_piece_rest_length(&piece, k);
                    t.bound_off[t.count - 1] = stitch.head >= KS_PASSED_OVER;
                    t.place[t.count - 1] = stitch.id;
                    t.along[t.count - 1] = along;
                    along += t.rest_length[t.count - 1];
                }
            }
            more = stitch.exit != KS_TIED_END;
            stitch = more ? ks_graph_loop(&yarn->graph, stitch.next) : stitch;
        }
    }
    assert_int_equal(t.count, points);
    return t;
}

#endif
