#include "study/knit_cloth.h"

#include "repeat/periodic_cell.h"
#include "start/motif.h"
#include "start/scene_setup.h"

enum { MOST_SAMPLES = 12, MOST_ITERATIONS = 3000 };

static const double TOLERANCE_SCALE = 0.2;
static const double FINEST_CELL = 1.5; /* stitches */
static const double SHEAR_SHARE = 0.2; /* of the softer stiffness; an assumption */

/* The least load on a loop that stretches it measurably, in bending / its length^2. */
static const double LEAST_LOAD = 3;
static const double HEAVY_LOAD = 3.5; /* times the light one */

/* One structure, pulled along each axis. */
typedef struct sample {
    ks_texture texture;
    ks_motif motif;
    ks_pitch rest;
    double stiffness[2], stiffening[2]; /* 0 until they are needed */
} sample;

typedef struct knit {
    const ks_case *the_case;
    ks_graph graph;
    ks_survey survey;
    sample samples[MOST_SAMPLES];
    int sample_count;
} knit;

/* The stitches under part (column, row) of an even division of the chart; at least one. */
static ks_cell_range part_of_chart(const ks_chart *chart, ks_site part, const int parts[2]) {
    int wale = (int)((int64_t)part.column * chart->wales / parts[KS_ACROSS]);
    int course = (int)((int64_t)part.row * chart->courses / parts[KS_UP]);
    int wale_end = (int)((int64_t)(part.column + 1) * chart->wales / parts[KS_ACROSS]);
    int course_end = (int)((int64_t)(part.row + 1) * chart->courses / parts[KS_UP]);
    return (ks_cell_range){wale, course, (int)ks_max(wale_end - wale, 1),
                           (int)ks_max(course_end - course, 1)};
}

static ks_pitch mean_pitch(const ks_pitch_map *map, ks_cell_range range) {
    ks_pitch mean = {0, 0};
    const double stitches = (double)range.columns * range.rows;
    for (int course = range.row; course < range.row + range.rows; course++) {
        for (int wale = range.column; wale < range.column + range.columns; wale++) {
            ks_pitch pitch = map->pitches[course / map->side * map->columns + wale / map->side];
            mean.wale += pitch.wale / stitches;
            mean.course += pitch.course / stitches;
        }
    }
    return mean;
}

static sample *nearest_sample(knit *k, const ks_texture *texture, double within) {
    sample *nearest = NULL;
    for (int i = 0; i < k->sample_count; i++) {
        double distance = ks_texture_distance(texture, &k->samples[i].texture);
        nearest = distance < within ? &k->samples[i] : nearest;
        within = ks_min(within, distance);
    }
    return nearest;
}

/* A motif cut across the edge of a zone is larger than one from within, so the least is kept. When
 * there is no room for another, a small motif displaces the largest. */
static void offer_sample(knit *k, ks_cell_range range) {
    const sample offered = {.texture = ks_texture_of(&k->graph, range),
                            .motif = ks_motif_at(&k->graph, range)};
    if (offered.texture.filled == 0) {
        return;
    }
    sample *rival = nearest_sample(k, &offered.texture, 1);
    if (rival == NULL && k->sample_count < MOST_SAMPLES) {
        k->samples[k->sample_count++] = offered;
        return;
    }
    for (int i = 0; i < k->sample_count && nearest_sample(k, &offered.texture, 1) == NULL; i++) {
        const ks_motif *motif = &k->samples[i].motif;
        if (rival == NULL ||
            motif->wales * motif->courses > rival->motif.wales * rival->motif.courses) {
            rival = &k->samples[i];
        }
    }
    if (rival != NULL &&
        offered.motif.wales * offered.motif.courses < rival->motif.wales * rival->motif.courses) {
        *rival = offered;
    }
}

/* Fits tension = stiffness (e + stiffening e^3) to the strains e under a light and a heavy load. */
static bool pull_along(ks_periodic_cell *cell, ks_pitch rest, int axis, double light_load,
                       sample *s, ks_error *error) {
    double squared[2];
    double secant[2];
    for (int i = 0; i < 2; i++) {
        ks_cell_load pull[2] = {0};
        pull[axis].force = i == 0 ? light_load : HEAVY_LOAD * light_load;
        ks_periodic_state pulled;
        if (!ks_periodic_relax(cell, pull, MOST_ITERATIONS, &pulled, error)) {
            return false;
        }
        double ratio =
            axis == KS_ACROSS ? pulled.pitch.wale / rest.wale : pulled.pitch.course / rest.course;
        double strain = ks_max(ratio - 1, 1e-3);
        squared[i] = strain * strain;
        secant[i] = pull[axis].force / (axis == KS_ACROSS ? rest.course : rest.wale) / strain;
    }
    double slope = (secant[1] - secant[0]) / ks_max(squared[1] - squared[0], 1e-9);
    s->stiffness[axis] = ks_clamp(secant[0] - slope * squared[0], secant[1] / 20, secant[1]);
    s->stiffening[axis] = (secant[1] / s->stiffness[axis] - 1) / squared[1];
    return true;
}

/* The heavy load is about what the fabric's own weight puts on it when it is hung by its middle. */
static bool pull_sample(const knit *k, sample *s, ks_error *error) {
    const ks_settings *settings = &k->the_case->settings;
    const double loop = s->texture.loop_length;
    const double weight = settings->yarn.linear_density * loop * ks_norm(settings->drape.gravity);
    const double least = LEAST_LOAD * settings->yarn.bending / (loop * loop);
    const double light[2] = {ks_max(weight * k->graph.wales / 8, least),
                             ks_max(weight * k->graph.courses / 8, least)};
    ks_zone zones[KS_NONE];
    ks_chart chart = ks_motif_chart(&s->motif, loop, zones);
    ks_graph repeat = ks_chart_graph(&chart, KS_ENDLESS, &settings->model);
    if (!ks_chart_check(&repeat, error)) {
        s->motif = (ks_motif){.wales = 1, .courses = 1}; /* it cannot be joined to itself */
        chart = ks_motif_chart(&s->motif, loop, zones);
    }
    bool ok = true;
    for (int axis = 0; ok && axis < 2; axis++) {
        const ks_material material = ks_material_of(settings, &chart, HEAVY_LOAD * light[axis] / 2);
        ks_periodic_cell cell;
        ks_periodic_state rest = {0};
        ok = ks_periodic_create(&cell, &chart, &material, TOLERANCE_SCALE, error) &&
             ks_periodic_relax(&cell, NULL, MOST_ITERATIONS, &rest, error) &&
             pull_along(&cell, rest.pitch, axis, light[axis], s, error);
        s->rest = rest.pitch;
        ks_periodic_release(&cell);
    }
    return ok;
}

/* A sample is relaxed further than the survey's motifs, but the survey has more of them. */
static ks_pitch rest_pitch(const knit *k, const sample *s, const ks_texture *texture,
                           ks_cell_range range) {
    const double scale = texture->loop_length / s->texture.loop_length;
    return ks_texture_distance(texture, &s->texture) < 1
               ? (ks_pitch){scale * s->rest.wale, scale * s->rest.course}
               : mean_pitch(&k->survey.map, range);
}

/* Weight and rigidity. For the latter, a loop is a coiled rod: all its yarn in series along a
 * course, and its two legs side by side up a wale. */
static ks_cloth_material coiled_loops(const ks_yarn_settings *yarn, const ks_texture *texture,
                                      ks_pitch pitch) {
    const double missed = texture->shares[KS_MISS_SHARE];
    const double length = texture->loop_length * (1 - missed) + pitch.wale * missed;
    const double coil = yarn->bending / length;
    return (ks_cloth_material){
        .density = yarn->linear_density * length / (pitch.wale * pitch.course),
        .rigidity = {coil * pitch.wale / pitch.course, 4 * coil * pitch.course / pitch.wale}};
}

static bool describe_part(knit *k, const ks_cloth *cloth, ks_cell_range range,
                          ks_cloth_material *material, ks_error *error) {
    const ks_settings *settings = &k->the_case->settings;
    ks_texture texture = ks_texture_of(&k->graph, range);
    texture = texture.filled > 0 ? texture : k->samples[0].texture;
    sample *s = nearest_sample(k, &texture, INFINITY);
    if (s->stiffness[0] == 0 && !pull_sample(k, s, error)) {
        return false;
    }
    const ks_pitch pitch = rest_pitch(k, s, &texture, range);
    *material = coiled_loops(&settings->yarn, &texture, pitch);
    material->cell[KS_ACROSS] = pitch.wale * cloth->wales / ks_cloth_cells_across(cloth);
    material->cell[KS_UP] = pitch.course * cloth->courses / (cloth->rows - 1);
    for (int axis = 0; axis < 2; axis++) {
        material->stiffness[axis] = s->stiffness[axis];
        material->stiffening[axis] = s->stiffening[axis];
    }
    material->shear = SHEAR_SHARE * ks_min(s->stiffness[KS_ACROSS], s->stiffness[KS_UP]);
    ks_cloth_material_override(material, &settings->drape.sheet);
    return true;
}

/* Cells share a material where they are finer than the survey's regions. */
static bool fill_cells(knit *k, ks_cloth *cloth, ks_error *error) {
    const ks_chart *chart = &k->the_case->chart;
    const int cells[2] = {ks_cloth_cells_across(cloth), cloth->rows - 1};
    const int parts[2] = {(int)ks_min(cells[0], k->survey.map.columns),
                          (int)ks_min(cells[1], k->survey.map.rows)};
    cloth->materials = KS_NEW(&cloth->pool, ks_cloth_material, parts[0] * parts[1]);
    cloth->cells = KS_NEW(&cloth->pool, int16_t, cells[0] * cells[1]);
    if (!ks_pool_check(&cloth->pool, error)) {
        return false;
    }
    bool any = false;
    for (int i = 0; i < cells[0] * cells[1]; i++) {
        const ks_site cell = {i % cells[0], i / cells[0]};
        const int part = (2 * cell.row + 1) * parts[1] / (2 * cells[1]) * parts[0] +
                         (2 * cell.column + 1) * parts[0] / (2 * cells[0]);
        bool knitted = ks_texture_of(&k->graph, part_of_chart(chart, cell, cells)).filled >= 0.5;
        cloth->cells[i] = (int16_t)(knitted ? part : -1);
        any = any || knitted;
    }
    for (int i = 0; i < parts[0] * parts[1]; i++) {
        offer_sample(k, part_of_chart(chart, (ks_site){i % parts[0], i / parts[0]}, parts));
    }
    if (!any || k->sample_count == 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s: the knitted part of the chart is narrower than the sheet's cells. Crop "
                       "the chart, or raise drape.sheet.particles",
                       k->the_case->path);
    }
    bool ok = true;
    for (int i = 0; ok && i < parts[0] * parts[1]; i++) {
        ks_cell_range range = part_of_chart(chart, (ks_site){i % parts[0], i / parts[0]}, parts);
        ok = describe_part(k, cloth, range, &cloth->materials[i], error);
    }
    return ok;
}

/* Cells need be no finer than the stitches, unless the sheet droops within two of them. Bending
 * springs stiffen a sheet by its spacing, so theirs is left alone. */
static double finest_cell(const knit *k, ks_cell_range whole, ks_pitch pitch) {
    const ks_settings *settings = &k->the_case->settings;
    const double of_stitches = FINEST_CELL * ks_max(pitch.wale, pitch.course);
    if (settings->drape.sheet.bending > 0) {
        return of_stitches;
    }
    const ks_texture texture = ks_texture_of(&k->graph, whole);
    ks_cloth_material mean = coiled_loops(&settings->yarn, &texture, pitch);
    ks_cloth_material_override(&mean, &settings->drape.sheet);
    return ks_min(of_stitches,
                  ks_min(ks_bending_length(&mean, KS_ACROSS), ks_bending_length(&mean, KS_UP)) / 2);
}

bool ks_cloth_make_knit(ks_cloth *cloth, const ks_case *the_case, bool tube, ks_error *error) {
    const ks_chart *chart = &the_case->chart;
    const ks_sheet_settings *given = &the_case->settings.drape.sheet;
    *cloth = (ks_cloth){.wraps = tube, .wales = chart->wales, .courses = chart->courses};
    const ks_graph graph = ks_graph_of(the_case);
    knit k = {.the_case = the_case, .graph = graph};
    const ks_material resting = ks_material_of(&the_case->settings, chart, 0);
    if (!ks_survey_fabric(&k.survey, &graph, &resting, &cloth->pool, error)) {
        return false;
    }
    const ks_cell_range whole = {0, 0, chart->wales, chart->courses};
    const ks_pitch pitch = mean_pitch(&k.survey.map, whole);
    const double size[2] = {pitch.wale * chart->wales, pitch.course * chart->courses};
    ks_cloth_choose_lattice(cloth, given, size, finest_cell(&k, whole, pitch));
    cloth->thickness = given->thickness > 0 ? given->thickness : k.survey.thickness;
    return fill_cells(&k, cloth, error) && ks_cloth_lay_flat(cloth, error);
}
