/* Results with known answers: idealised loops laid on a surface given by a formula. */
#ifndef KS_TESTS_MADE_UP_FABRIC_H
#define KS_TESTS_MADE_UP_FABRIC_H

#include "scratch_layout.h"
#include "store/result.h"
#include "team_test.h"

enum { LOOP_NODES = 12, BLOCK_SIDE = 8 };
enum { WHITE_KNIT, BLACK_PURL, RED_KNIT, BLUE_TUCK, NO_STITCH, ZONE_COUNT };

#define WALE_PITCH 5.0
#define COURSE_PITCH 4.0
#define DIAMETER 1.0
#define LOOP_LENGTH 20.0

typedef struct made_up_fabric {
    int wales, courses;
    ks_vec3 (*place)(double wale, double course); /* whole numbers are the centres of stitches */
    int (*zone)(int wale, int course);            /* or NULL, for white knit */
    ks_support support;
    bool tube;
    void (*spoil)(ks_stitch_record *stitch); /* or NULL */
} made_up_fabric;

static inline ks_vec3 on_plane(double wale, double course) {
    return (ks_vec3){WALE_PITCH * (wale + 0.5), COURSE_PITCH * (course + 0.5), 0};
}

static inline int made_up_zone(const made_up_fabric *fabric, int wale, int course) {
    if (wale < 0 || wale >= fabric->wales || course < 0 || course >= fabric->courses) {
        return NO_STITCH;
    }
    return fabric->zone ? fabric->zone(wale, course) : WHITE_KNIT;
}

static inline bool knitted(const made_up_fabric *fabric, int wale, int course) {
    return made_up_zone(fabric, wale, course) != NO_STITCH;
}

/* The stitches of `cells` that are stored before (wale, course). */
static inline int64_t stitches_before(const made_up_fabric *fabric, ks_cell_range cells, int wale,
                                      int course) {
    int64_t count = 0;
    for (int i = 0; i < (course - cells.row) * cells.columns + wale - cells.column; i++) {
        count += knitted(fabric, cells.column + i % cells.columns, cells.row + i / cells.columns);
    }
    return count;
}

static inline int64_t count_made_up_nodes(const void *fabric, ks_cell_range cells) {
    return LOOP_NODES * stitches_before(fabric, cells, cells.column, cells.row + cells.rows);
}

static inline ks_id first_node_of(const made_up_fabric *fabric, const ks_layout *layout, int wale,
                                  int course) {
    int block = ks_grid_block_at(&layout->grid, wale, course);
    ks_cell_range cells = ks_grid_block_cells(&layout->grid, block);
    return layout->first_id[block] + LOOP_NODES * stitches_before(fabric, cells, wale, course);
}

static inline int way_of(int course) {
    return course % 2 == 0 ? 1 : -1;
}

/* The yarn goes to and fro, and is cut where a run does not end under the start of the next.
 * Returns the first node of the stitch after (`sense` 1) or before (-1), or -1. */
static inline ks_id yarn_neighbour(const made_up_fabric *fabric, const ks_layout *layout, int wale,
                                   int course, int sense) {
    int beside = wale + sense * way_of(course);
    if (knitted(fabric, beside, course)) {
        return first_node_of(fabric, layout, beside, course);
    }
    if (knitted(fabric, wale, course + sense) && !knitted(fabric, beside, course + sense)) {
        return first_node_of(fabric, layout, wale, course + sense);
    }
    return -1;
}

static inline ks_vec3 made_up_node(const made_up_fabric *fabric, int wale, int course, int node) {
    double share = (node + 0.5) / LOOP_NODES;
    double angle = 2 * KS_PI * share;
    double across = way_of(course) * (share - 0.5 + 0.24 * sin(2 * angle));
    ks_vec3 point = fabric->place(wale + across, course - 0.85 * cos(angle));
    point.z += (made_up_zone(fabric, wale, course) == BLACK_PURL ? 0.8 : -0.8) * cos(2 * angle);
    return point;
}

static inline void knit_block(const made_up_fabric *fabric, ks_knitting *knitting, int block,
                              ks_stitch_record *stitches, ks_vec3 *nodes) {
    const ks_layout *layout = knitting->layout;
    ks_cell_range cells = ks_grid_block_cells(&layout->grid, block);
    for (int i = 0; i < cells.columns * cells.rows; i++) {
        int wale = cells.column + i % cells.columns;
        int course = cells.row + i / cells.columns;
        if (!knitted(fabric, wale, course)) {
            continue;
        }
        size_t number = knitting->stitch_count++;
        stitches[number] = (ks_stitch_record){
            .first_node = first_node_of(fabric, layout, wale, course),
            .next_node = yarn_neighbour(fabric, layout, wale, course, 1),
            .wale = wale,
            .course = course,
            .zone = made_up_zone(fabric, wale, course),
            .node_count = LOOP_NODES,
            .starts_yarn = yarn_neighbour(fabric, layout, wale, course, -1) < 0,
            .yarn_length = LOOP_LENGTH,
            .centre = fabric->place(wale, course),
        };
        if (fabric->spoil != NULL) {
            fabric->spoil(&stitches[number]);
        }
        for (int node = 0; node < LOOP_NODES; node++) {
            nodes[LOOP_NODES * number + node] = made_up_node(fabric, wale, course, node);
        }
    }
}

/* Writes result.h5 into `folder`, and gives its path. */
static inline void write_made_up(ks_team *team, made_up_fabric fabric, const char *folder,
                                 char path[KS_PATH_SIZE]) {
    ks_zone zones[ZONE_COUNT] = {{"white", 0xffffff, KS_KNIT, .length = LOOP_LENGTH},
                                 {"black", 0x000000, KS_PURL, .length = LOOP_LENGTH},
                                 {"red", 0xc03020, KS_KNIT, .length = LOOP_LENGTH},
                                 {"blue", 0x2050c0, KS_TUCK, .length = LOOP_LENGTH},
                                 {"none", KS_TRANSPARENT, KS_NONE, .length = 0}};
    ks_chart chart = {.zone_count = ZONE_COUNT, .zones = zones};
    ks_settings settings = {
        .yarn.diameter = DIAMETER, .support = fabric.support, .tube = fabric.tube};
    ks_grid grid = {fabric.wales, fabric.courses, BLOCK_SIDE, BLOCK_SIDE, fabric.tube};
    ks_error error;
    ks_layout layout;
    assert_true(ks_layout_create(&layout, team, grid, count_made_up_nodes, &fabric, &error));
    ks_stitch_record *stitches =
        KS_NEW(&layout.pool, ks_stitch_record, layout.point_count / LOOP_NODES);
    ks_vec3 *nodes = KS_NEW(&layout.pool, ks_vec3, layout.point_count);
    float *zeros = KS_NEW(&layout.pool, float, layout.point_count);
    assert_true(ks_pool_check(&layout.pool, &error));
    ks_knitting knitting = {&layout, stitches, 0, nodes, nodes, zeros, zeros, zeros};
    for (int i = 0; i < layout.owned_count; i++) {
        knit_block(&fabric, &knitting, layout.owned[i], stitches, nodes);
    }
    assert_true(ks_path_join(path, folder, KS_RESULT_NAME, &error));
    assert_true(ks_result_write(path, &knitting, &chart, &settings,
                                &(ks_condition){.status = "converged"}, &error));
    ks_layout_release(&layout);
}

#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)

static inline void check_near(double value, double expected, double tolerance, const char *file,
                              int line) {
    if (!(fabs(value - expected) <= tolerance)) {
        fprintf(stderr, "%s:%d: %.9g is not %.9g within %g\n", file, line, value, expected,
                tolerance);
        fail();
    }
}

#endif
