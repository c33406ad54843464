#include "start/survey.h"

#include "repeat/periodic_cell.h"
#include "start/motif.h"

enum {
    MOST_REGIONS = 2500,
    MOST_MOTIFS = 64,
    SMALL_REPEAT = 36, /* stitches */
    MOST_ITERATIONS = 400,
    /* The stitches of all the motifs that are relaxed: this many, and a tenth of the fabric's. */
    FREE_STITCHES = 200,
    MOST_STITCHES = 2000
};

static const double TOLERANCE_SCALE = 5;

/* In stitch lengths. Left free, broad areas of knit and purl would curl into rolls, where a knitter
 * smooths them flat; the folds of a small repeat, such as a rib or a welt, are its own. */
static const double DEEPEST_REPEAT = 0.5, DEEPEST_PICTURE = 0.28;

typedef struct kind {
    ks_texture texture;
    ks_motif motif; /* the smallest repeat seen in any of its regions */
    double regions;
    bool relaxed;
    ks_pitch pitch; /* for a stitch length of 1 */
    double thickness;
} kind;

typedef struct surveyor {
    const ks_graph *graph;
    ks_pitch_map *map;
    ks_texture *textures; /* of each region */
    kind kinds[MOST_MOTIFS];
    int kind_count;
} surveyor;

static ks_cell_range cells_of(const ks_pitch_map *map, int region) {
    int column = region % map->columns;
    int row = region / map->columns;
    return (ks_cell_range){column * map->side, row * map->side,
                           ks_region_extent(map, map->wales, column),
                           ks_region_extent(map, map->courses, row)};
}

static kind *nearest_kind(surveyor *s, const ks_texture *texture, bool relaxed, double within) {
    kind *nearest = NULL;
    for (kind *k = s->kinds; k < s->kinds + s->kind_count; k++) {
        double distance = ks_texture_distance(texture, &k->texture);
        if (distance < within && (k->relaxed || !relaxed)) {
            within = distance;
            nearest = k;
        }
    }
    return nearest;
}

static int area_of(const ks_motif *motif) {
    return motif->wales * motif->courses;
}

/* A motif is cut from a region's middle, which at a shaped edge may lie beside its rib. It then
 * looks plain, and must not stand for the whole rib. */
static bool misses_texture(const ks_motif *motif, const ks_texture *texture) {
    const ks_texture plain = {.loop_length = texture->loop_length};
    return area_of(motif) == 1 && texture->filled < 1 && ks_texture_distance(texture, &plain) > 0;
}

static void classify_region(surveyor *s, int region) {
    ks_texture *texture = &s->textures[region];
    *texture = ks_texture_of(s->graph, cells_of(s->map, region));
    if (texture->filled == 0) {
        return;
    }
    kind *k = nearest_kind(s, texture, false, s->kind_count < MOST_MOTIFS ? 1 : INFINITY);
    if (k == NULL) {
        k = &s->kinds[s->kind_count++];
    }
    const bool wants_any = k->regions++ == 0 || misses_texture(&k->motif, &k->texture);
    if (wants_any || area_of(&k->motif) > 4) {
        ks_motif motif = ks_motif_at(s->graph, cells_of(s->map, region));
        if (wants_any ||
            (area_of(&motif) < area_of(&k->motif) && !misses_texture(&motif, texture))) {
            k->motif = motif;
            k->texture = *texture;
        }
    }
}

static bool relax_kind(kind *k, const ks_material *material, double *thickness, ks_error *error) {
    ks_zone zones[KS_NONE];
    ks_chart chart = ks_motif_chart(&k->motif, k->texture.loop_length, zones);
    ks_graph repeat = ks_chart_graph(&chart, KS_ENDLESS, &material->model);
    if (!ks_chart_check(&repeat, error)) {
        return true; /* cut from the chart and joined to itself, it holds a loop too long */
    }
    ks_periodic_cell cell;
    ks_periodic_state state;
    double gap = k->texture.loop_length *
                 (area_of(&k->motif) <= SMALL_REPEAT ? DEEPEST_REPEAT : DEEPEST_PICTURE);
    bool ok = ks_periodic_create(&cell, &chart, material, TOLERANCE_SCALE, error);
    if (ok) {
        ks_yarn_scene(cell.yarn)->gap = gap = ks_max(gap, 2.5 * material->diameter);
        ok = ks_periodic_relax(&cell, NULL, MOST_ITERATIONS, &state, error);
    }
    ks_periodic_release(&cell);
    if (ok) {
        k->relaxed = true;
        k->pitch = (ks_pitch){state.pitch.wale / k->texture.loop_length,
                              state.pitch.course / k->texture.loop_length};
        k->thickness = ks_min(state.checks.thickness, gap);
        *thickness = ks_max(*thickness, k->thickness);
    }
    return ok;
}

/* The commonest first, while the budget lasts. */
static bool relax_kinds(surveyor *s, const ks_material *material, double *thickness,
                        ks_error *error) {
    double budget = ks_min(FREE_STITCHES + 0.1 * s->map->wales * s->map->courses, MOST_STITCHES);
    for (int turn = 0; turn < s->kind_count; turn++) {
        kind *commonest = s->kinds;
        for (kind *k = s->kinds; k < s->kinds + s->kind_count; k++) {
            commonest = k->regions > commonest->regions ? k : commonest;
        }
        if (area_of(&commonest->motif) <= budget) {
            budget -= area_of(&commonest->motif);
            if (!relax_kind(commonest, material, thickness, error)) {
                return false;
            }
        }
        commonest->regions = 0;
    }
    return true;
}

static ks_pitch pitch_of_region(surveyor *s, int region) {
    ks_texture texture = s->textures[region];
    if (texture.filled == 0) {
        texture = s->kinds[0].texture;
    }
    const kind *k = nearest_kind(s, &texture, true, INFINITY);
    ks_pitch unit = k != NULL ? k->pitch : ks_plain_pitch(1);
    return (ks_pitch){unit.wale * texture.loop_length, unit.course * texture.loop_length};
}

/* One that is like no relaxed motif may be as thick as any. */
static double thickness_of_region(surveyor *s, int region, double thickest) {
    if (s->textures[region].filled == 0) {
        return 0;
    }
    const kind *k = nearest_kind(s, &s->textures[region], true, 1);
    return k != NULL ? k->thickness : thickest;
}

/* A longer loop is both more limber and further from its neighbours, and a rib opens like a fan. */
static double stiffness_of(const ks_texture *texture, double shortest_loop) {
    if (texture->filled == 0) {
        return 0;
    }
    return texture->filled * pow(shortest_loop / texture->loop_length, 6) /
           (1 + 4 * texture->shares[KS_RIB_SHARE]);
}

static ks_pitch_map plan_map(const ks_graph *graph) {
    ks_pitch_map map = {graph->wales, graph->courses, .side = 1};
    do {
        map.side++;
        map.columns = (graph->wales + map.side - 1) / map.side;
        map.rows = (graph->courses + map.side - 1) / map.side;
    } while ((double)map.columns * map.rows > MOST_REGIONS);
    return map;
}

bool ks_survey_fabric(ks_survey *survey, const ks_graph *graph, const ks_material *material,
                      ks_pool *pool, ks_error *error) {
    *survey = (ks_survey){plan_map(graph), 2 * material->diameter, NULL};
    int regions = survey->map.columns * survey->map.rows;
    survey->map.pitches = KS_NEW(pool, ks_pitch, regions);
    survey->map.stiffness = KS_NEW(pool, double, regions);
    survey->thicknesses = KS_NEW(pool, double, regions);
    surveyor s = {graph, &survey->map, .textures = KS_NEW(pool, ks_texture, regions)};
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (int region = 0; region < regions; region++) {
        classify_region(&s, region);
    }
    double thickness = 0;
    if (!relax_kinds(&s, material, &thickness, error)) {
        return false;
    }
    survey->thickness = thickness > 0 ? thickness : survey->thickness;
    for (int region = 0; region < regions; region++) {
        survey->map.pitches[region] = pitch_of_region(&s, region);
        survey->thicknesses[region] = thickness_of_region(&s, region, survey->thickness);
        survey->map.stiffness[region] = stiffness_of(&s.textures[region], graph->shortest_loop);
    }
    for (int region = 0; graph->source->layers_at != NULL && region < regions; region++) {
        survey->thicknesses[region] *= s.textures[region].layers;
        survey->thickness = ks_max(survey->thickness, survey->thicknesses[region]);
    }
    return true;
}

double ks_thickness_near(const ks_survey *survey, ks_place place) {
    const int near = 4;
    const ks_pitch_map *map = &survey->map;
    int first_column = (int)ks_max(0, place.wale - near) / map->side;
    double thickest = 0;
    for (int row = (int)ks_max(0, place.course - near) / map->side;
         row < map->rows && row * map->side <= place.course + near; row++) {
        for (int column = first_column;
             column < map->columns && column * map->side <= place.wale + near; column++) {
            thickest = ks_max(thickest, survey->thicknesses[row * map->columns + column]);
        }
    }
    return thickest;
}

void ks_pitch_map_fill(ks_pitch_map *map, ks_pitch pitch) {
    for (int region = 0; region < map->columns * map->rows; region++) {
        map->pitches[region] = pitch;
    }
}
