/* result.h5: a relaxed fabric, whole in itself. docs/measuring.md gives the layout. */
#ifndef KS_STORE_RESULT_H
#define KS_STORE_RESULT_H

#include "graph/knitting.h"
#include "input/case/settings.h"
#include "input/chart.h"
#include "knitsim/result.h"

#define KS_RESULT_NAME "result.h5"

/* Collective. The file appears whole or not at all. */
bool ks_result_write(const char *path, const ks_knitting *knitting, const ks_chart *chart,
                     const ks_settings *settings, const ks_condition *condition, ks_error *error);

typedef struct ks_result_zone {
    uint32_t colour;
    ks_stitch_type type;
    double length;
    int yarn;
} ks_result_zone;

typedef struct ks_result_yarn {
    double diameter, tex;
    uint32_t colour; /* or KS_TRANSPARENT, if each zone keeps its own */
} ks_result_yarn;

enum { KS_MAX_SURFACES = 256 };

/* An open result. Each rank reads what it needs, on its own. */
typedef struct ks_result {
    const char *path;
    ks_grid grid; /* columns are wales, rows are courses, and a tube wraps */
    bool flat;    /* relaxed between plates */
    ks_relaxation relaxation;
    ks_condition condition; /* zeroed, if the file records none */
    double diameter, tex;   /* of the first yarn */
    bool moves_loops;       /* to other wales, as lace and cables do */
    bool machine_knitted;   /* a place may hold several records, or none between a wale's loops */
    int surface_count, yarn_count, zone_count;
    ks_result_yarn yarns[KS_MAX_YARNS];
    ks_result_zone zones[KS_MAX_ZONES];
    int block_count;
    int64_t stitch_count, node_count;
    struct ks_slab_reader *file;
} ks_result;

static inline const ks_result_yarn *ks_yarn_in(const ks_result *result, int zone) {
    return &result->yarns[result->zones[zone].yarn];
}

/* In a plain chart a miss is a stitch like any other. */
static inline bool ks_is_float(const ks_result *result, const ks_stitch_record *stitch) {
    return result->machine_knitted && stitch->loop < 0;
}

/* Collective. Checks the whole file against its checksums. */
bool ks_result_open(ks_result *result, ks_team *team, const char *path, ks_error *error);

/* Without that check, for a file that ks_result_write has just verified. */
bool ks_result_reopen(ks_result *result, ks_team *team, const char *path, ks_error *error);

void ks_result_close(ks_result *result);

/* Room for consecutive blocks, reused from one read to the next. Zeroed, it is empty. */
typedef struct ks_result_part {
    ks_stitch_record *stitches;
    int32_t *live; /* of each: whether it was still on its needle when the machine stopped */
    size_t stitch_count, stitch_capacity, live_capacity;
    ks_vec3 *nodes;
    ks_id first_node;
    size_t node_count, node_capacity;
    int64_t *block_stitches, *block_nodes; /* each block's first row, and then the end */
    size_t block_stitch_capacity, block_node_capacity;
    char *column;
    size_t column_capacity;
    ks_pool pool;
} ks_result_part;

/* Each checks what it reads: a stitch lies in its block, names a zone and owns its nodes. */
bool ks_result_read_stitches(const ks_result *result, int first_block, int block_count,
                             ks_result_part *part, ks_error *error);

/* The same in half the reads, less all that leads along the yarn and to its nodes. */
bool ks_result_read_places(const ks_result *result, int first_block, int block_count,
                           ks_result_part *part, ks_error *error);

/* Of the blocks whose stitches the part holds. */
bool ks_result_read_part_nodes(const ks_result *result, ks_result_part *part, ks_error *error);

/* Fills in the part's `block_nodes` alone. */
bool ks_result_read_first_nodes(const ks_result *result, int first_block, int block_count,
                                ks_result_part *part, ks_error *error);
bool ks_result_read_nodes(const ks_result *result, ks_id first, size_t count, ks_vec3 *nodes,
                          ks_error *error);

/* Returns `sound`. If it is false, the error blames the file for `fault`. */
bool ks_result_require(const ks_result *result, bool sound, const char *fault, ks_error *error);

#endif
