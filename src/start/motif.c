#include "start/motif.h"

#include "base/vec3.h"

/* Stitches looked at along a side of a region; enough for a texture, however large the region. */
enum { LEAST_SAMPLE = 4, MOST_SAMPLE = 24 };

/* So broad an area of one stitch behaves as jersey, whatever lies beyond it. */
enum { PLAIN_SIDE = 6 };

/* The differences at which two regions stop being alike. */
static const double UNLIKE_SHARE = 0.15, UNLIKE_LENGTH = 0.06;

/* `count` stitches round the middle of a span, moved to lie within the chart. */
static ks_cell_range window_of(const ks_graph *graph, ks_cell_range region, int least, int most) {
    ks_cell_range window = {
        .columns = (int)ks_min(ks_clamp(region.columns, least, most), graph->wales),
        .rows = (int)ks_min(ks_clamp(region.rows, least, most), graph->courses)};
    int column = region.column + (region.columns - window.columns) / 2;
    int row = region.row + (region.rows - window.rows) / 2;
    window.column = (int)ks_clamp(column, 0, graph->wales - window.columns);
    window.row = (int)ks_clamp(row, 0, graph->courses - window.rows);
    return window;
}

static ks_place place_in(ks_cell_range window, int n) {
    return (ks_place){window.column + n % window.columns, window.row + n / window.columns};
}

static bool faces_differ(const ks_graph *graph, ks_stitch_type type, ks_place other) {
    ks_stitch_type other_type = ks_graph_type_at(graph, other);
    return ks_forms_loop(type) && ks_forms_loop(other_type) && type != other_type;
}

static void add_shares(const ks_graph *graph, ks_cell_range window, ks_texture *texture) {
    double stitches = 0;
    for (int n = 0; n < window.columns * window.rows; n++) {
        ks_place at = place_in(window, n);
        ks_stitch_type type = ks_graph_type_at(graph, at);
        int across = at.wale + 1 < graph->wales ? 1 : -1;
        int up = at.course + 1 < graph->courses ? 1 : -1;
        stitches += type != KS_NONE;
        texture->shares[KS_RIB_SHARE] +=
            faces_differ(graph, type, (ks_place){at.wale + across, at.course});
        texture->shares[KS_RIDGE_SHARE] +=
            faces_differ(graph, type, (ks_place){at.wale, at.course + up});
        texture->shares[KS_TUCK_SHARE] += type == KS_TUCK;
        texture->shares[KS_MISS_SHARE] += type == KS_MISS;
    }
    for (int i = 0; i < KS_TEXTURE_SHARES; i++) {
        texture->shares[i] /= stitches;
    }
}

ks_texture ks_texture_of(const ks_graph *graph, ks_cell_range region) {
    ks_cell_range window = window_of(graph, region, 1, MOST_SAMPLE);
    ks_texture texture = {0};
    int stitches = 0;
    for (int n = 0; n < window.columns * window.rows; n++) {
        ks_place at = place_in(window, n);
        if (ks_graph_count_at(graph, at) > 0) {
            stitches++;
            texture.layers +=
                graph->source->layers_at != NULL ? graph->source->layers_at(graph, at) : 1;
            texture.loop_length +=
                graph->source->stitch_length(graph, (ks_loop_id){at.wale, at.course, 0});
        }
    }
    if (stitches > 0) {
        texture.filled = (double)stitches / (window.columns * window.rows);
        texture.loop_length /= stitches;
        texture.layers /= stitches;
        add_shares(graph, window_of(graph, region, LEAST_SAMPLE, MOST_SAMPLE), &texture);
    }
    return texture;
}

double ks_texture_distance(const ks_texture *a, const ks_texture *b) {
    double shares = 0;
    for (int i = 0; i < KS_TEXTURE_SHARES; i++) {
        shares += fabs(a->shares[i] - b->shares[i]);
    }
    /* Once the shares differ, they matter far more than the length, to which a pitch is scaled. */
    double unlike = shares / UNLIKE_SHARE;
    return unlike * unlike + fabs(log(a->loop_length / b->loop_length)) / UNLIKE_LENGTH;
}

static uint8_t type_in(const ks_graph *graph, ks_cell_range window, int across, int up) {
    ks_stitch_type type =
        ks_graph_type_at(graph, (ks_place){window.column + across, window.row + up});
    /* A gap takes the window's first loop, so that swapping knit and purl only mirrors a motif. */
    for (int n = 0; type == KS_NONE && n < window.columns * window.rows; n++) {
        ks_stitch_type other = ks_graph_type_at(graph, place_in(window, n));
        type = ks_forms_loop(other) ? other : type;
    }
    return (uint8_t)(type == KS_NONE ? KS_KNIT : type);
}

static bool repeats(const uint8_t *types, ks_cell_range window, int across, int up) {
    for (int row = 0; row + up < window.rows; row++) {
        for (int column = 0; column + across < window.columns; column++) {
            const uint8_t *type = &types[row * window.columns + column];
            if (type[0] != type[up * window.columns + across]) {
                return false;
            }
        }
    }
    return true;
}

static ks_motif motif_within(const ks_graph *graph, ks_cell_range region, int side) {
    ks_cell_range window = window_of(graph, region, side, side);
    uint8_t types[KS_MOTIF_SIDE * KS_MOTIF_SIDE] = {0};
    for (int n = 0; n < window.columns * window.rows; n++) {
        types[n] = type_in(graph, window, n % window.columns, n / window.columns);
    }
    ks_motif motif = {.wales = 1, .courses = 1};
    while (!repeats(types, window, motif.wales, 0)) {
        motif.wales++;
    }
    while (!repeats(types, window, 0, motif.courses)) {
        motif.courses++;
    }
    for (int n = 0; n < motif.wales * motif.courses; n++) {
        motif.types[n] = types[n / motif.wales * window.columns + n % motif.wales];
    }
    return motif;
}

ks_motif ks_motif_at(const ks_graph *graph, ks_cell_range region) {
    ks_motif near = motif_within(graph, region, PLAIN_SIDE);
    return near.wales * near.courses == 1 ? near : motif_within(graph, region, KS_MOTIF_SIDE);
}

ks_chart ks_motif_chart(ks_motif *motif, double loop_length, ks_zone zones[KS_NONE]) {
    for (int type = 0; type < KS_NONE; type++) {
        zones[type] = (ks_zone){.type = (ks_stitch_type)type, .length = loop_length};
    }
    return (ks_chart){motif->wales, motif->courses, motif->wales,  motif->courses,
                      motif->types, KS_NONE,        .zones = zones};
}
