/* Regroups an array that the ranks hold by blocks into stripes: equal pieces, aligned in a file and
 * dealt out in turn among some of the ranks. A parallel file system is fast only if each of its own
 * stripes has one writer, who writes it whole. */
#ifndef KS_PARALLEL_STRIPES_H
#define KS_PARALLEL_STRIPES_H

#include "parallel/layout.h"

typedef struct ks_striping {
    int64_t size; /* of a stripe, in bytes; a multiple of 8 */
    int writers;  /* spread evenly over the team; rank 0 is the first */
} ks_striping;

bool ks_is_writer(const ks_striping *striping, const ks_team *team);

/* Gives `size` bytes of this rank's share of an array, from byte `first` of that share on. */
typedef void ks_share_reader(const void *data, size_t first, size_t size, void *bytes);

typedef struct ks_block_array {
    const ks_layout *layout;
    const int64_t *first_row; /* of each block, and the end; a block with no points has no rows */
    int64_t row_size, offset; /* in bytes; the offset is the array's place in the file */
    ks_share_reader *read;
    const void *data;
} ks_block_array;

typedef void ks_stripe_taker(void *context, int64_t offset, const void *bytes, size_t size);

/* Collective, and a failure is agreed. Rank 0 takes the part stripes at the array's two ends, which
 * it shares with what lies beside it. */
bool ks_stripes_deal(const ks_striping *striping, const ks_block_array *array,
                     ks_stripe_taker *take, void *context, ks_error *error);

#endif
