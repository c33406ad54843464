/* What the tests that run on a team have in common. */
#ifndef KS_TESTS_TEAM_TEST_H
#define KS_TESTS_TEAM_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "parallel/layout.h"

/* A failed assertion aborts, or the other ranks would wait for ever. */
static inline void start_team_test(void) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init(NULL, NULL);
}

static inline int finish_team_test(int failures) {
    MPI_Finalize();
    return failures;
}

/* In [0, 1), and the same for the same seed on every rank. */
static inline double next_random(uint64_t *seed) {
    uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static inline int64_t one_point_a_cell(const void *context, ks_cell_range cells) {
    (void)context;
    return (int64_t)cells.columns * cells.rows;
}

/* As above, but every third block of a grid (the context) holds nothing. */
static inline int64_t points_with_holes(const void *context, ks_cell_range cells) {
    bool hole = ks_grid_block_at(context, cells.column, cells.row) % 3 == 1;
    return hole ? 0 : one_point_a_cell(context, cells);
}

static inline ks_id id_of_index(const ks_layout *layout, ks_index index) {
    int i = 0;
    while (layout->first_index[i + 1] <= index) {
        i++;
    }
    return layout->first_id[layout->owned[i]] + index - layout->first_index[i];
}

#endif
