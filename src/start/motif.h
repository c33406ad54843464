/* What a region of a chart looks like, and the repeat that would stand for it. */
#ifndef KS_START_MOTIF_H
#define KS_START_MOTIF_H

#include "graph/graph.h"
#include "parallel/layout.h"

/* The shares of a region's stitches that shape a fabric. */
enum { KS_RIB_SHARE, KS_RIDGE_SHARE, KS_TUCK_SHARE, KS_MISS_SHARE, KS_TEXTURE_SHARES };

typedef struct ks_texture {
    double filled; /* the share of its cells that hold a stitch; if 0, the rest is not set */
    double loop_length, layers; /* the means */
    double shares[KS_TEXTURE_SHARES];
} ks_texture;

ks_texture ks_texture_of(const ks_graph *graph, ks_cell_range region);

/* Under 1 for regions that will relax much alike. */
double ks_texture_distance(const ks_texture *a, const ks_texture *b);

enum { KS_MOTIF_SIDE = 12 };

typedef struct ks_motif {
    int wales, courses;
    uint8_t types[KS_MOTIF_SIDE * KS_MOTIF_SIDE];
} ks_motif;

/* The least repeat of the stitch types round a region's middle, or all of them if they do not
 * repeat. */
ks_motif ks_motif_at(const ks_graph *graph, ks_cell_range region);

/* The motif at one stitch length. The chart borrows it and `zones`. */
ks_chart ks_motif_chart(ks_motif *motif, double loop_length, ks_zone zones[KS_NONE]);

#endif
