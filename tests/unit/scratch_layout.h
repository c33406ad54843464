/* For tests of what is stored: a small uneven layout, and a folder that all ranks share. */
#ifndef KS_TESTS_SCRATCH_LAYOUT_H
#define KS_TESTS_SCRATCH_LAYOUT_H

#include <ftw.h>
#include <stdlib.h>

#include "base/atomic_file.h"
#include "team_test.h"

enum { MOST_SCRATCH_POINTS = 400 };

/* The second column of blocks is empty. */
static inline int64_t count_scratch_points(const void *context, ks_cell_range cells) {
    (void)context;
    return cells.column == 4 ? 0 : 3 * cells.columns * cells.rows;
}

static inline bool create_scratch_layout(ks_layout *layout, ks_team *team, ks_error *error) {
    ks_grid grid = {.columns = 14, .rows = 9, .block_columns = 4, .block_rows = 4};
    return ks_layout_create(layout, team, grid, count_scratch_points, NULL, error);
}

static inline void wait_for_team(ks_team *team) {
    int64_t nothing = 0;
    ks_team_add_integers(team, &nothing, 1);
}

static inline void create_scratch_folder(ks_team *team, char folder[KS_PATH_SIZE]) {
    (void)snprintf(folder, KS_PATH_SIZE, "scratch-XXXXXX");
    if (team->rank == 0 && mkdtemp(folder) == NULL) {
        abort();
    }
    ks_team_broadcast(team, folder, KS_PATH_SIZE);
}

static inline int remove_scratch_entry(const char *path, const struct stat *status, int kind,
                                       struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static inline void remove_scratch_folder(ks_team *team, const char *folder) {
    wait_for_team(team);
    if (team->rank == 0) {
        (void)nftw(folder, remove_scratch_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
}

static inline void flip_bit(ks_team *team, const char *path, long offset) {
    wait_for_team(team);
    if (team->rank == 0) {
        FILE *file = fopen(path, "r+b");
        if (file == NULL || fseek(file, offset, SEEK_SET) != 0) {
            abort();
        }
        int byte = fgetc(file);
        if (fseek(file, offset, SEEK_SET) != 0 || fputc(byte ^ 4, file) < 0 || fclose(file) != 0) {
            abort();
        }
    }
    wait_for_team(team);
}

#endif
