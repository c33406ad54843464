#include "yarn/cell.h"

bool ks_cell_create(ks_cell *cell, const ks_chart *repeat, const ks_material *material,
                    double tolerance_scale, ks_error *error) {
    *cell = (ks_cell){.team = ks_team_alone(), .start = ks_plain_pitch(ks_longest_loop(repeat))};
    ks_yarn_plan plan = {
        .fabric = {repeat, KS_ENDLESS, material->model.segments, material->model.bed_gap},
        .material = *material,
        .scene = {.start = ks_uniform_surface(&cell->start),
                  .gap = material->model.gap * material->model.gap_scale,
                  .confined = true}};
    if (!ks_fabric_check(&plan.fabric, error) ||
        !ks_yarn_create(&cell->yarn, &cell->team, &plan, error)) {
        return false;
    }
    ks_system system = ks_yarn_system(cell->yarn);
    ks_tolerances tolerances = ks_yarn_tolerances(tolerance_scale);
    return ks_minimizer_create(&cell->solver, &system, ks_yarn_position(cell->yarn), &tolerances,
                               error);
}

void ks_cell_release(ks_cell *cell) {
    if (cell->solver.destroy != NULL) {
        cell->solver.destroy(cell->solver.self);
    }
    ks_yarn_destroy(cell->yarn);
    *cell = (ks_cell){0};
}

bool ks_cell_relax(ks_cell *cell, const ks_cell_load loads[2], int64_t max_iterations,
                   ks_cell_state *state, ks_error *error) {
    for (int axis = 0; axis < 2; axis++) {
        ks_yarn_scene(cell->yarn)->loads[axis] = loads != NULL ? loads[axis] : (ks_cell_load){0};
    }
    *state = (ks_cell_state){0};
    ks_knitting knitting;
    if (!ks_solve(&cell->solver, max_iterations, error) ||
        !ks_yarn_inspect(cell->yarn, cell->solver.position, &knitting, &state->checks, error)) {
        return false;
    }
    ks_progress progress = cell->solver.progress(cell->solver.self);
    ks_vec3 pitch = cell->solver.position[knitting.layout->point_count - 1];
    state->pitch = (ks_pitch){pitch.x, pitch.y};
    state->energy = progress.evaluation.total_energy;
    state->force_evaluations = progress.force_evaluations;
    state->converged = progress.converged;
    for (size_t i = 0; i < knitting.stitch_count; i++) {
        state->yarn_length += knitting.stitches[i].yarn_length;
    }
    return true;
}
