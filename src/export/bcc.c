#include "export/bcc.h"

#include <errno.h>

#include "base/atomic_file.h"
#include "export/little_endian.h"
#include "export/strands.h"

enum { HEADER_SIZE = 64, COUNTS_AT = 8, COUNT_SIZE = 4, POINT_SIZE = 12 };

/* Each count precedes what it counts, and is filled in afterwards. */
typedef struct collection {
    ks_atomic_file file;
    int64_t curves, points, points_in_curve;
    bool too_long;
    int seek_failure; /* an errno */
} collection;

static void seek(collection *bcc, int64_t offset, int from) {
    if (fseeko(bcc->file.stream, offset, from) != 0) {
        bcc->seek_failure = errno;
    }
}

static void put_header(const collection *bcc) {
    /* Four-byte integers and floats; uniform Catmull-Rom; three dimensions; y is up. */
    uint8_t header[HEADER_SIZE] = {'B', 'C', 'C', 0x44, 'C', '0', 3, 1};
    static const char NOTE[] = "knitsim yarn centre lines, in mm";
    uint8_t *next = ks_pack_integer(header + COUNTS_AT, (uint64_t)bcc->curves, 8);
    memcpy(ks_pack_integer(next, (uint64_t)bcc->points, 8), NOTE, sizeof NOTE);
    fwrite(header, sizeof header, 1, bcc->file.stream);
}

static void put_count(const collection *bcc) {
    uint8_t count[COUNT_SIZE];
    ks_pack_integer(count, (uint64_t)bcc->points_in_curve, COUNT_SIZE);
    fwrite(count, sizeof count, 1, bcc->file.stream);
}

static void add_point(void *context, ks_vec3 position, ks_yarn_look look) {
    (void)look;
    collection *bcc = context;
    if (bcc->points_in_curve == 0) {
        put_count(bcc);
    }
    uint8_t point[POINT_SIZE];
    ks_pack_vector(point, position);
    fwrite(point, sizeof point, 1, bcc->file.stream);
    bcc->points_in_curve++;
}

static void end_curve(void *context) {
    collection *bcc = context;
    if (bcc->points_in_curve == 0) {
        return;
    }
    seek(bcc, -(COUNT_SIZE + POINT_SIZE * bcc->points_in_curve), SEEK_CUR);
    put_count(bcc);
    seek(bcc, 0, SEEK_END);
    bcc->too_long = bcc->too_long || bcc->points_in_curve > INT32_MAX;
    bcc->curves++;
    bcc->points += bcc->points_in_curve;
    bcc->points_in_curve = 0;
}

bool ks_bcc_write(const ks_result *result, ks_cell_range range, const char *path, ks_error *error) {
    collection bcc = {.curves = 0};
    if (!ks_atomic_open(&bcc.file, path, error)) {
        return false;
    }
    put_header(&bcc);
    bool ok =
        ks_strands_follow(result, range, &(ks_strand_visitor){add_point, end_curve, &bcc}, error);
    seek(&bcc, 0, SEEK_SET);
    put_header(&bcc);
    ok = ok && (bcc.seek_failure == 0 || ks_fail_io(error, "write", path, bcc.seek_failure)) &&
         (!bcc.too_long || ks_fail(error, KS_BAD_INPUT,
                                   "the yarn has more points than a curve of %s can hold. Export "
                                   "a region",
                                   path));
    if (!ok) {
        ks_atomic_discard(&bcc.file);
        return false;
    }
    return ks_atomic_commit(&bcc.file, error);
}
