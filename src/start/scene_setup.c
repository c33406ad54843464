#include "start/scene_setup.h"

#include "repeat/periodic_cell.h"
#include "start/grain.h"

/* The plates stand this far apart, in thicknesses of the relaxed structure. */
static const double ROOM_BETWEEN_PLATES = 1.1;

/* Loops start flat. Those of a rib or a garter that started as close as they end would overlap. */
static const double CLOSEST_START = 0.7;

/* In cells. A sheet that is relaxed over the lattice says nothing of loops further from their
 * places. */
static const double FURTHEST_STRAY = 2;

/* The share of a pin's stiffness that weight alone needs. More would only hinder the minimiser. */
static const double HANGING_PINS = 0.1;

ks_graph ks_graph_of(const ks_case *the_case) {
    const ks_settings *s = &the_case->settings;
    const ks_graph graph =
        ks_chart_graph(&the_case->chart, s->tube ? KS_TUBE : KS_PANEL, &s->model);
    return the_case->chart.loops != NULL ? ks_table_graph(&graph) : graph;
}

/* The most tension that a strand is expected to carry from outside. */
static double load_on_yarn(const ks_case *the_case, const ks_yarn_settings *yarn) {
    const ks_settings *s = &the_case->settings;
    double loop = ks_longest_loop(&the_case->chart);
    double load = 0;
    if (s->support == KS_HANGING) {
        load = KS_GRAVITY * yarn->linear_density * loop * the_case->chart.courses / 2;
    }
    /* A loop stiffens steeply as its yarn straightens. */
    ks_pitch rest = ks_plain_pitch(loop);
    double area = ks_max(1, s->pins.width / (rest.wale * the_case->chart.wales)) *
                  ks_max(1, s->pins.length / (rest.course * the_case->chart.courses));
    return load + (pow(area, 6) - 1) * 100 * yarn->bending / (loop * loop);
}

static double expected_load(const ks_case *the_case) {
    const ks_chart *chart = &the_case->chart;
    double load = 0;
    for (const ks_zone *zone = chart->zones; zone < chart->zones + chart->zone_count; zone++) {
        load =
            ks_max(load, load_on_yarn(the_case, ks_yarn_numbered(&the_case->settings, zone->yarn)));
    }
    return load;
}

static bool is_on_pinned_edge(const void *context, ks_place place) {
    const ks_scene_setup *setup = context;
    const ks_graph *graph = &setup->plan.graph;
    int edges = setup->settings->pins.edges;
    bool has_sides = graph->form == KS_PANEL;
    return (has_sides && (edges & KS_LEFT_EDGE) &&
            ks_graph_type_at(graph, (ks_place){place.wale - 1, place.course}) == KS_NONE) ||
           (has_sides && (edges & KS_RIGHT_EDGE) &&
            ks_graph_type_at(graph, (ks_place){place.wale + 1, place.course}) == KS_NONE) ||
           ((edges & KS_BOTTOM_EDGE) && place.course == 0) ||
           ((edges & KS_TOP_EDGE) && place.course == graph->courses - 1);
}

static void open_out(ks_pitch_map *map, const ks_graph *graph) {
    for (int region = 0; region < map->columns * map->rows; region++) {
        ks_pitch *pitch = &map->pitches[region];
        ks_pitch closest = ks_plain_pitch(CLOSEST_START * graph->shortest_loop);
        *pitch =
            (ks_pitch){ks_max(pitch->wale, closest.wale), ks_max(pitch->course, closest.course)};
    }
}

/* Pinned edges are held where they start, so the start takes the size that they are pinned to. */
static void stretch_to_pins(ks_pitch_map *map, const ks_pin_settings *pins) {
    for (int region = 0; region < map->columns * map->rows; region++) {
        ks_pitch *pitch = &map->pitches[region];
        pitch->wale = pins->width > 0 ? pins->width / map->wales : pitch->wale;
        pitch->course = pins->length > 0 ? pins->length / map->courses : pitch->course;
    }
}

static bool choose_surfaces(ks_scene_setup *setup, const ks_loop_table *laid, double fold_radius,
                            ks_error *error) {
    const ks_settings *s = setup->settings;
    const ks_graph *graph = &setup->plan.graph;
    ks_pitch_map *map = &setup->survey.map;
    setup->uniform_pitch =
        ks_plain_pitch(s->solver.start_length > 0 ? s->solver.start_length : graph->longest_loop);
    setup->uniform_map = (ks_pitch_map){map->wales,
                                        map->courses,
                                        (int)ks_max(map->wales, map->courses),
                                        1,
                                        1,
                                        .pitches = &setup->uniform_pitch};
    if (s->solver.start == KS_START_UNIFORM) {
        ks_pitch_map_fill(map, setup->uniform_pitch);
    }
    open_out(map, graph);
    stretch_to_pins(map, &s->pins);
    if (laid != NULL && (graph->form == KS_TUBE || laid->furthest_stray > FURTHEST_STRAY)) {
        map = &setup->plane;
        if (!ks_map_grain(map, &setup->survey.map, laid, &setup->pool, error)) {
            return false;
        }
    } else if (graph->form == KS_TUBE) {
        setup->undeformed = ks_tube_surface(&setup->uniform_tube);
        setup->plan.scene.start = ks_tube_surface(&setup->tube);
        return ks_tube_create(&setup->uniform_tube, &setup->uniform_map, fold_radius, &setup->pool,
                              error) &&
               ks_tube_create(&setup->tube, map, fold_radius, &setup->pool, error);
    }
    setup->undeformed = ks_uniform_surface(&setup->uniform_pitch);
    setup->plan.scene.start = ks_coarse_surface(&setup->sheet);
    return ks_coarse_sheet_relax(&setup->sheet, map, &setup->pool, error);
}

/* How far the start reaches behind z = 0. */
static double depth_of_start(const ks_scene_setup *setup) {
    double radius = 0;
    for (int rim = 0; setup->tube.rims != NULL && rim <= setup->survey.map.rows; rim++) {
        radius = ks_max(radius, setup->tube.rims[rim].x / (2 * KS_PI));
    }
    return ks_min(radius, setup->tube.fold_radius) + setup->survey.thickness / 2;
}

/* Given a rib's room, the jersey beside it would roll up its edges. So it gets its own. */
static double share_of_gap(const void *context, ks_place place) {
    const ks_survey *survey = &((const ks_scene_setup *)context)->survey;
    double share = ks_thickness_near(survey, place) / survey->thickness;
    return share > 0 ? share : 1;
}

static void choose_support(ks_scene_setup *setup) {
    const ks_settings *s = setup->settings;
    ks_scene *scene = &setup->plan.scene;
    if (s->support == KS_FLAT) {
        double room = (ROOM_BETWEEN_PLATES - 1) * setup->survey.thickness;
        scene->gap = s->model.gap_scale *
                     (s->model.gap > 0 ? s->model.gap : 2 * depth_of_start(setup) + room);
        scene->spares_bind_off = s->model.gap == 0;
        scene->gap_share = s->model.gap == 0 && !s->tube ? share_of_gap : NULL;
        scene->confined = !s->tube;
    } else if (s->support == KS_TABLE) {
        setup->table = (ks_obstacle){KS_PLANE, {0, 0, -depth_of_start(setup)}, .axis = {0, 0, 1}};
        scene->gravity = (ks_vec3){0, 0, -KS_GRAVITY};
        scene->obstacles = &setup->table;
        scene->obstacle_count = 1;
        scene->on_table = true;
    } else if (s->support == KS_HANGING) {
        scene->gravity = (ks_vec3){0, -KS_GRAVITY, 0};
        const bool stretches = s->pins.width > 0 || s->pins.length > 0;
        setup->plan.material.pin_stiffness *= stretches ? 1 : HANGING_PINS;
    }
    if (s->pins.edges == 0) {
        scene->steadied_axes = (ks_vec3){s->support == KS_FREE, s->support == KS_FREE, 1};
    }
    scene->is_pinned = s->pins.edges != 0 ? is_on_pinned_edge : NULL;
    scene->context = setup;
}

bool ks_scene_setup_create(ks_scene_setup *setup, const ks_case *the_case, ks_error *error) {
    const ks_settings *s = &the_case->settings;
    *setup = (ks_scene_setup){
        .settings = s,
        .plan = {.graph = ks_graph_of(the_case),
                 .material = ks_material_of(s, &the_case->chart, expected_load(the_case)),
                 .scene.started_by_first_release = s->yarn.first_release,
                 .find_jersey = ks_relax_jersey,
                 .block_side = s->block,
                 .has_mass = s->solver.method == KS_DYNAMIC}};
    /* The survey is of the structure at rest, with the default physics, which always relaxes. */
    ks_settings plain = *s;
    plain.model = (ks_model_settings){.basis = KS_B_SPLINE,
                                      .segments = 12,
                                      .spheres = s->yarn.fill > 0 ? KS_SOFT_SPHERES : KS_LANES,
                                      .grip = 1,
                                      .gap = s->support == KS_FLAT && !s->tube ? s->model.gap : 0,
                                      .gap_scale = s->model.gap_scale,
                                      .bed_gap = s->model.bed_gap,
                                      .take_down = s->model.take_down};
    plain.yarn.stretching = 0;
    for (int i = 0; i < plain.further_yarn_count; i++) {
        plain.further_yarns[i].yarn.stretching = 0;
    }
    ks_material resting = ks_material_of(&plain, &the_case->chart, 0);
    if (!ks_survey_fabric(&setup->survey, &setup->plan.graph, &resting, &setup->pool, error)) {
        return false;
    }
    bool pressed = s->support == KS_FLAT || s->support == KS_TABLE;
    if (!choose_surfaces(setup, the_case->chart.loops,
                         pressed ? 0.75 * setup->survey.thickness : INFINITY, error)) {
        return false;
    }
    choose_support(setup);
    return true;
}

void ks_scene_setup_release(ks_scene_setup *setup) {
    ks_pool_release(&setup->pool);
}
