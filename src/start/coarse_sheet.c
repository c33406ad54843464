/* A flat elastic sheet of regions. It only places the start, and does not decide the answer. */
#include <string.h>

#include "solve/float_vectors.h"
#include "solve/minimizer.h"
#include "solve/multilevel.h"
#include "start/surfaces.h"

/* Jersey's moduli in its plane, against that along the course. */
static const double WALE_MODULUS = 2.0;
static const double COUPLING = 0.7;
static const double SHEAR_MODULUS = 0.5;

/* A region with no stitches still has to follow its neighbours. */
static const double LEAST_STIFFNESS = 0.002;

/* Of its area: a region that is squeezed or turned beyond this resists. */
static const double LEAST_OPEN = 0.4;

enum { MAX_ITERATIONS = 300 };

typedef struct membrane {
    const ks_pitch_map *map;
    ks_layout layout;
    ks_multilevel *multilevel;
    double scale; /* a region's size */
} membrane;

/* A region's two edges at a corner, each over its rest length; or the energy's slopes by them. */
typedef struct edges {
    ks_vec3 across, up;
} edges;

/* What a region's four corners have in common. */
typedef struct region_rest {
    ks_pitch pitch;
    double shares[2][2]; /* of its edges, in each direction of its grain */
    double per_width, per_height, area, area_per_width, area_per_height, stiffness;
} region_rest;

static region_rest rest_of(const ks_pitch_map *map, int column, int row) {
    const int region = row * map->columns + column;
    const ks_pitch pitch = map->pitches[region];
    const ks_grain grain = map->grains != NULL ? map->grains[region] : KS_UPRIGHT;
    const double aspect = pitch.course / pitch.wale;
    const double width = pitch.wale * ks_region_extent(map, map->wales, column);
    const double height = pitch.course * ks_region_extent(map, map->courses, row);
    const double area = width * height / 4;
    return (region_rest){
        .pitch = pitch,
        .shares = {{grain.along.x, grain.along.y * aspect}, {grain.up.x / aspect, grain.up.y}},
        .per_width = 1 / width,
        .per_height = 1 / height,
        .area = area,
        .area_per_width = area / width,
        .area_per_height = area / height,
        .stiffness = ks_max(map->stiffness[region], LEAST_STIFFNESS),
    };
}

static double stretch(edges at, const double shares[2][2], edges *slopes) {
    ks_vec3 a = ks_add_scaled(ks_scale(at.across, shares[0][0]), at.up, shares[0][1]);
    ks_vec3 b = ks_add_scaled(ks_scale(at.across, shares[1][0]), at.up, shares[1][1]);
    double a_length = ks_norm(a);
    double b_length = ks_norm(b);
    ks_vec3 strain = {a_length - 1, b_length - 1, ks_dot(a, b) / (a_length * b_length)};
    ks_vec3 stress = {strain.x + COUPLING * strain.y, WALE_MODULUS * strain.y + COUPLING * strain.x,
                      SHEAR_MODULUS * strain.z};
    const double shear = stress.z / (a_length * b_length);
    ks_vec3 on_a = ks_add_scaled(
        ks_scale(a, (stress.x - stress.z * strain.z / a_length) / a_length), b, shear);
    ks_vec3 on_b = ks_add_scaled(
        ks_scale(b, (stress.y - stress.z * strain.z / b_length) / b_length), a, shear);
    *slopes = (edges){ks_add_scaled(ks_scale(on_a, shares[0][0]), on_b, shares[1][0]),
                      ks_add_scaled(ks_scale(on_a, shares[0][1]), on_b, shares[1][1])};
    return ks_dot(strain, stress) / 2;
}

/* While no line anywhere has turned by a right angle, no two points of the sheet can meet. The
 * determinant of the symmetric part of its gradient falls to zero there. All regions must take
 * angles in one plane, that of the `common` pitch. */
static double resist_folding(edges at, ks_pitch pitch, ks_pitch common, edges *slopes) {
    const double aspect = sqrt(pitch.wale * common.course / (pitch.course * common.wale));
    const double shear = (aspect * at.across.y + at.up.x / aspect) / 2;
    const double open = at.across.x * at.up.y - shear * shear;
    if (open <= 0 || at.across.x <= 0) {
        return INFINITY;
    }
    const double excess = ks_max(LEAST_OPEN / open - 1, 0);
    const double slope = -excess * LEAST_OPEN / (open * open);
    *slopes = (edges){{slope * at.up.y, -slope * shear * aspect, 0},
                      {-slope * shear / aspect, slope * at.across.x, 0}};
    return excess * excess / 2;
}

/* One corner of a region, with the edges that meet there. Returns the energy. */
static double add_corner(const ks_pitch_map *map, const region_rest *rest, int first, int corner,
                         const ks_vec3 *position, ks_vec3 *force) {
    const int stride = map->columns + 1;
    const int left = first + corner / 2 * stride;
    const int bottom = first + corner % 2;
    const edges at = {
        ks_scale(ks_sub(position[left + 1], position[left]), rest->per_width),
        ks_scale(ks_sub(position[bottom + stride], position[bottom]), rest->per_height)};
    edges elastic;
    edges folding = {.up = {0}};
    double energy = rest->stiffness * stretch(at, rest->shares, &elastic);
    energy += map->grains != NULL ? resist_folding(at, rest->pitch, map->pitches[0], &folding) : 0;
    const ks_vec3 across = ks_scale(ks_add_scaled(folding.across, elastic.across, rest->stiffness),
                                    rest->area_per_width);
    const ks_vec3 up =
        ks_scale(ks_add_scaled(folding.up, elastic.up, rest->stiffness), rest->area_per_height);
    force[left] = ks_add(force[left], across);
    force[left + 1] = ks_sub(force[left + 1], across);
    force[bottom] = ks_add(force[bottom], up);
    force[bottom + stride] = ks_sub(force[bottom + stride], up);
    return rest->area * energy;
}

static bool membrane_forces(void *model, double time, const ks_vec3 *position,
                            const ks_vec3 *velocity, ks_vec3 *force, ks_evaluation *evaluation,
                            ks_error *error) {
    (void)time, (void)velocity, (void)error;
    const membrane *m = model;
    const ks_pitch_map *map = m->map;
    const ks_index count = m->layout.point_count;
    memset(force, 0, (size_t)count * sizeof *force);
    double energy = 0;
    for (int row = 0; row < map->rows; row++) {
        for (int column = 0; column < map->columns; column++) {
            const region_rest rest = rest_of(map, column, row);
            const int first = row * (map->columns + 1) + column;
            for (int corner = 0; corner < 4; corner++) {
                energy += add_corner(map, &rest, first, corner, position, force);
            }
        }
    }
    double squares = 0;
    for (ks_index i = 0; i < count; i++) {
        squares += ks_dot(force[i], force[i]);
    }
    *evaluation = (ks_evaluation){.total_energy = energy,
                                  .residual = sqrt(squares / count) / m->scale,
                                  .width = 1,
                                  .length = 1,
                                  .clearance = m->scale / 4};
    return true;
}

static void precondition(void *model, const ks_vec3 *force, float *pull) {
    membrane *m = model;
    ks_floats_from(force, 0, m->layout.point_count, pull);
    ks_multilevel_clear(m->multilevel);
    ks_multilevel_restrict(m->multilevel, 0, pull);
    ks_multilevel_total(m->multilevel);
    memset(pull, 0, 3 * (size_t)m->layout.point_count * sizeof *pull);
    ks_multilevel_prolong(m->multilevel, 0, pull);
}

static double relative_motion(void *model, const float *direction, double enough) {
    const membrane *m = model;
    double greatest = enough;
    for (ks_index i = 3 * (m->map->columns + 1); i < 3 * m->layout.point_count; i++) {
        greatest = ks_max(greatest, fabsf(direction[i] - direction[i - 3 * (m->map->columns + 1)]));
    }
    return greatest;
}

static void guess_corners(const ks_pitch_map *map, ks_vec3 *corners) {
    ks_pitch mean = {0};
    for (int region = 0; region < map->columns * map->rows; region++) {
        mean.wale += map->pitches[region].wale / (map->columns * map->rows);
        mean.course += map->pitches[region].course / (map->columns * map->rows);
    }
    for (int row = 0; row <= map->rows; row++) {
        for (int column = 0; column <= map->columns; column++) {
            *corners++ = (ks_vec3){mean.wale * ks_min((double)column * map->side, map->wales),
                                   mean.course * ks_min((double)row * map->side, map->courses), 0};
        }
    }
}

static int64_t count_cells(const void *context, ks_cell_range cells) {
    (void)context;
    return (int64_t)cells.columns * cells.rows;
}

static bool create_membrane(membrane *m, ks_team *team, ks_pool *pool, ks_error *error) {
    ks_grid grid = {m->map->columns + 1, m->map->rows + 1, 1, 1, false};
    while (grid.block_columns < grid.columns || grid.block_rows < grid.rows) {
        grid.block_columns = grid.block_rows *= 2;
    }
    int count = grid.columns * grid.rows;
    ks_cell_points *cells = KS_NEW(pool, ks_cell_points, count);
    size_t *first_cell = KS_NEW(pool, size_t, 2);
    ks_lattice lattice = {&m->layout,
                          grid,
                          cells,
                          first_cell,
                          KS_NEW(pool, ks_cell_position, count),
                          .force_scale = m->scale};
    if (!ks_pool_check(pool, error) ||
        !ks_layout_create(&m->layout, team, grid, count_cells, NULL, error)) {
        return false;
    }
    first_cell[1] = (size_t)count;
    for (int i = 0; i < count; i++) {
        cells[i] = (ks_cell_points){i % grid.columns, i / grid.columns, i, 1};
    }
    for (int level = 0; level < KS_MAX_LEVELS; level++) {
        lattice.compliance[level] = (ks_vec3){0.1, 0.1, 0};
    }
    return ks_multilevel_create(&m->multilevel, &lattice, error);
}

bool ks_coarse_sheet_relax(ks_coarse_sheet *sheet, const ks_pitch_map *map, ks_pool *pool,
                           ks_error *error) {
    *sheet = (ks_coarse_sheet){map, KS_NEW(pool, ks_vec3, (map->columns + 1) * (map->rows + 1))};
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    guess_corners(map, sheet->corners);
    ks_team team = ks_team_alone();
    ks_pool scratch = {0};
    membrane m = {.map = map, .scale = map->side * map->pitches[0].course};
    ks_system system = {.layout = &m.layout,
                        .model = &m,
                        .length_scale = m.scale,
                        .forces = membrane_forces,
                        .precondition = precondition,
                        .relative_motion = relative_motion};
    ks_solver solver = {0};
    bool ok = create_membrane(&m, &team, &scratch, error) &&
              ks_minimizer_create(&solver, &system, sheet->corners,
                                  &(ks_tolerances){2e-5, INFINITY, 1, 1}, error);
    if (ok) {
        ok = ks_solve(&solver, MAX_ITERATIONS, error);
        solver.destroy(solver.self);
    }
    ks_multilevel_destroy(m.multilevel);
    ks_layout_release(&m.layout);
    ks_pool_release(&scratch);
    return ok;
}

static ks_vec3 coarse_point(const void *context, double wale, double course, double depth) {
    const ks_coarse_sheet *sheet = context;
    const ks_pitch_map *map = sheet->map;
    double across;
    double up;
    int column = ks_region_at(map, map->wales, wale - map->origin.x, &across);
    int row = ks_region_at(map, map->courses, course - map->origin.y, &up);
    const ks_vec3 *below = &sheet->corners[row * (map->columns + 1) + column];
    const ks_vec3 *above = below + map->columns + 1;
    ks_vec3 p =
        ks_lerp(ks_lerp(below[0], below[1], across), ks_lerp(above[0], above[1], across), up);
    return (ks_vec3){p.x, p.y, depth};
}

ks_embedding ks_coarse_surface(const ks_coarse_sheet *sheet) {
    return (ks_embedding){sheet, coarse_point};
}
