/* Feeds the checkpoint reader damaged files, which it must all refuse; the same with their seals
 * made good again, which takes the damage to the HDF5 library; and sound files of the wrong shape.
 *
 *     fuzz_checkpoint [ROUNDS [SEED]]
 */
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/mutator.h"
#include "solve/fields.h"
#include "store/checkpoint.h"
#include "store/folder.h"
#include "store/seal.h"
#include "store/slab_writer.h"
#include "unit/toy_run.h"

enum { LARGEST_FILE = 1 << 17, ITERATION = 7 };

static const char physics[] = "support: flat\nyarn.diameter: 1.2 mm\n";
static ks_team team;
static toy model;
static ks_checkpoint_label label = {.physics = physics};
static ks_pool pool;
static char folder[KS_PATH_SIZE], path[KS_PATH_SIZE];
static unsigned char original[LARGEST_FILE], mutant[LARGEST_FILE];
static mutator chance;

static size_t below(size_t bound) {
    return pick(&chance, bound);
}

/* The toy's, and some that version 1 kept in a struct. */
static int list_fields(void *self, ks_field fields[KS_MAX_FIELDS]) {
    static ks_evaluation evaluation;
    int count = toy_fields(self, fields);
    return count + ks_evaluation_fields(&evaluation, fields + count);
}

static bool restores(void) {
    ks_error error = {0};
    ks_checkpoint checkpoint;
    ks_solver solver = toy_solver(&model);
    ks_series series = {.team = &team, .folder = folder};
    solver.fields = list_fields;
    bool ok = ks_checkpoint_find(&checkpoint, &team, folder, physics, NULL, &error) &&
              ks_checkpoint_restore(&checkpoint, &solver, &label.points, &series, &error);
    require(&chance, ok || (error.status != KS_OK && strstr(error.message, folder) != NULL),
            "a refusal to name its place");
    ks_slab_close(checkpoint.reader);
    ks_series_release(&series);
    return ok;
}

static size_t write_original(void) {
    ks_error error;
    ks_frame_mark marks[2] = {{0, 0, 0}, {1, 4, 4}};
    ks_series series = {.team = &team, .folder = folder, .marks = marks, .count = 2};
    require(
        &chance,
        create_scratch_layout(&model.layout, &team, &error) && toy_start(&model, &error) &&
            ks_point_table_create(&label.points, &model.layout, toy_cells, &model, &pool, &error) &&
            ks_folder_make_subfolder(folder, KS_CHECKPOINTS, &error) &&
            ks_numbered_path(path, folder, KS_CHECKPOINTS, ITERATION, &error),
        "a writable working directory");
    model.iterations = ITERATION;
    ks_solver solver = toy_solver(&model);
    solver.fields = list_fields;
    require(&chance, ks_checkpoint_write(&solver, &series, &label, &error) && restores(),
            error.message);
    int descriptor = open(path, O_RDONLY);
    ssize_t size = read(descriptor, original, sizeof original);
    close(descriptor);
    require(&chance, size > KS_SEAL_SIZE && size < LARGEST_FILE / 2, "a small original");
    return (size_t)size;
}

static void try_damage(size_t original_size) {
    size_t spared = below(2) ? below(4000) : 0; /* aims at the structure after the seal too */
    sample rest = {.bytes = mutant + spared, .capacity = sizeof mutant - spared};
    memcpy(mutant, original, spared);
    mutate(&chance, &rest, original + spared, original_size - spared);
    size_t size = spared + rest.size;
    bool intact = size == original_size && memcmp(mutant, original, size) == 0;
    int descriptor = open(path, O_RDWR | O_TRUNC);
    require(&chance, write(descriptor, mutant, size) == (ssize_t)size, "a whole write");
    require(&chance, restores() == intact, "damage to be seen");
    uint64_t hash = 0;
    if (size >= KS_SEAL_SIZE && ks_seal_hash_range(descriptor, KS_SEAL_SIZE, size, &hash) &&
        ks_seal_write(descriptor, size, hash)) {
        (void)restores();
    }
    close(descriptor);
}

/* Mostly as a checkpoint has it, so that the reader gets past the earlier datasets. */
static void write_odd_dataset(ks_slab_writer *writer, const char *name, int64_t rows, int width) {
    static const double odd[] = {0, 1, ITERATION, -1, 0.5, 1e18, 1e300, INFINITY, NAN};
    static double values[4 * (MOST_SCRATCH_POINTS + 2)];
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        values[i] = below(2) ? ITERATION : odd[below(sizeof odd / sizeof *odd)];
    }
    if (below(12) > 0) {
        ks_slab_write_shared(writer, name, below(8) ? KS_FLOAT64 : (ks_number_type)below(4),
                             below(8) ? rows : (int64_t)below((size_t)rows + 2),
                             below(8) ? width : 1 + (int)below(4), values);
    }
}

static void try_odd_shape(void) {
    ks_error error;
    ks_slab_writer *writer = NULL;
    char text[sizeof physics];
    memcpy(text, physics, sizeof text);
    if (below(3) == 0) {
        text[below(sizeof text - 1)] = "\n: \xff"[below(5)];
    }
    require(&chance,
            ks_slab_create(&writer, &team, path, below(12) ? "knitsim-checkpoint" : "",
                           below(12) ? 1 + (int)below(2) : 3, &error),
            error.message);
    if (below(12) > 0) {
        ks_slab_set_text(writer, "physics", text);
    } else {
        ks_slab_set_integer(writer, "physics", 1);
    }
    if (below(2)) {
        ks_point_table_write(&label.points, writer);
    } else {
        write_odd_dataset(writer, "numbering", model.layout.point_count / 3, 4);
    }
    write_odd_dataset(writer, "state/evaluation", 9, 1);
    write_odd_dataset(writer, "frames", 2, 3);
    write_odd_dataset(writer, "state/position", model.layout.point_count, 3);
    write_odd_dataset(writer, "state/speed", model.layout.point_count, 1);
    write_odd_dataset(writer, "state/iterations", 1, 1);
    require(&chance, ks_slab_commit(writer, &error), error.message);
    (void)ks_checkpoint_from_first_release(&team, folder);
    (void)restores();
}

/* HDF5 leaks when it gives up on a file. */
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}

int main(int argc, char **argv) {
    chance = mutator_from(argc, argv, 3000);
    team = ks_team_alone();
    create_scratch_folder(&team, folder);
    size_t size = write_original();
    for (; chance.round < chance.rounds; chance.round++) {
        if (chance.round % 8 == 0) {
            try_odd_shape();
        } else {
            try_damage(size);
        }
    }
    remove_scratch_folder(&team, folder);
    ks_layout_release(&model.layout);
    ks_pool_release(&pool);
    printf("%ld rounds\n", chance.rounds);
    return 0;
}
