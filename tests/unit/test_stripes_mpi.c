#include "team_test.h"

#include <string.h>

#include "parallel/stripes.h"
#include "scratch_layout.h"

enum { ROW_SIZE = 12, MOST_BYTES = 64 + ROW_SIZE * MOST_SCRATCH_POINTS };

static ks_team team;
static ks_layout layout;
static ks_error error;

typedef struct dealt {
    ks_striping striping;
    int64_t begin, end;
    int64_t times_taken[MOST_BYTES], values[MOST_BYTES];
} dealt;

static uint8_t byte_at(int64_t place) {
    return (uint8_t)(place * 7 + place / 256);
}

static void read_share(const void *data, size_t first, size_t size, void *bytes) {
    memcpy(bytes, (const uint8_t *)data + first, size);
}

static void take(void *context, int64_t offset, const void *bytes, size_t size) {
    dealt *file = context;
    const int64_t stripe = file->striping.size;
    const int64_t end = offset + (int64_t)size;
    assert_true(ks_is_writer(&file->striping, &team));
    assert_true(offset / stripe == (end - 1) / stripe);
    assert_true(offset % stripe == 0 || offset == file->begin);
    assert_true(end % stripe == 0 || end == file->end);
    assert_true((int64_t)size == stripe || team.rank == 0);
    for (size_t i = 0; i < size; i++) {
        file->times_taken[offset + (int64_t)i]++;
        file->values[offset + (int64_t)i] = ((const uint8_t *)bytes)[i];
    }
}

static void deal(ks_striping striping, int64_t offset, const int64_t *first_row) {
    static dealt file;
    uint8_t share[MOST_BYTES];
    uint8_t *next = share;
    for (int k = 0; k < layout.owned_count; k++) {
        const int64_t *first = &first_row[layout.owned[k]];
        for (int64_t place = first[0] * ROW_SIZE; place < first[1] * ROW_SIZE; place++) {
            *next++ = byte_at(place);
        }
    }
    file = (dealt){striping, offset, .end = offset + first_row[layout.block_count] * ROW_SIZE};
    const ks_block_array array = {&layout, first_row, ROW_SIZE, offset, read_share, share};
    assert_true(ks_stripes_deal(&striping, &array, take, &file, &error));
    ks_team_add_integers(&team, file.times_taken, MOST_BYTES);
    ks_team_add_integers(&team, file.values, MOST_BYTES);
    for (int64_t place = 0; place < MOST_BYTES; place++) {
        const bool inside = file.begin <= place && place < file.end;
        assert_int_equal(file.times_taken[place], inside);
        assert_int_equal(file.values[place], inside ? byte_at(place - offset) : 0);
    }
}

static void every_byte_reaches_one_writer_in_an_aligned_stripe(void **state) {
    (void)state;
    int64_t sparse[MOST_SCRATCH_POINTS] = {0}; /* some blocks with points have no rows */
    for (int block = 0; block < layout.block_count; block++) {
        sparse[block + 1] =
            sparse[block] + (layout.first_id[block + 1] > layout.first_id[block] ? block % 3 : 0);
    }
    for (int writers = 1; writers <= team.size; writers++) {
        for (int64_t size = 8; size < 2 * (int64_t)MOST_BYTES; size *= 4) {
            deal((ks_striping){size, writers}, 0, layout.first_id);
            deal((ks_striping){size, writers}, 56, layout.first_id);
            deal((ks_striping){size, writers}, 24, sparse);
        }
    }
}

static void writers_are_spread_evenly_over_a_large_team(void **state) {
    (void)state;
    const ks_striping striping = {1 << 20, 512};
    int count = 0;
    for (int rank = 0, last = 0; rank < 5000; rank++) {
        if (ks_is_writer(&striping, &(ks_team){.rank = rank, .size = 5000})) {
            assert_true(rank == 0 || rank - last == 9 || rank - last == 10);
            last = rank;
            count++;
        }
    }
    assert_int_equal(count, striping.writers);
}

int main(void) {
    start_team_test();
    team = ks_team_of(MPI_COMM_WORLD);
    if (!create_scratch_layout(&layout, &team, &error)) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_reaches_one_writer_in_an_aligned_stripe),
        cmocka_unit_test(writers_are_spread_evenly_over_a_large_team),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ks_layout_release(&layout);
    return finish_team_test(failures);
}
