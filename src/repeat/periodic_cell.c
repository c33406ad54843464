#include "repeat/periodic_cell.h"

#include "yarn/model.h"

bool ks_periodic_create(ks_periodic_cell *cell, const ks_chart *repeat, const ks_material *material,
                        double tolerance_scale, ks_error *error) {
    *cell = (ks_periodic_cell){.team = ks_team_alone(),
                               .start = ks_plain_pitch(ks_longest_loop(repeat))};
    ks_yarn_plan plan = {.graph = ks_chart_graph(repeat, KS_ENDLESS, &material->model),
                         .find_jersey = ks_relax_jersey,
                         .material = *material,
                         .scene = {.start = ks_uniform_surface(&cell->start),
                                   .gap = material->model.gap * material->model.gap_scale,
                                   .confined = true}};
    ks_thread_zones(&plan.material, repeat);
    if (!ks_chart_check(&plan.graph, error) ||
        !ks_yarn_create(&cell->yarn, &cell->team, &plan, error)) {
        return false;
    }
    ks_system system = ks_yarn_system(cell->yarn);
    cell->tolerances = ks_yarn_tolerances(tolerance_scale);
    cell->friction.yarn = cell->yarn;
    return ks_minimizer_create(&cell->solver, &system, ks_yarn_position(cell->yarn),
                               &cell->tolerances, error);
}

void ks_periodic_release(ks_periodic_cell *cell) {
    if (cell->solver.destroy != NULL) {
        cell->solver.destroy(cell->solver.self);
    }
    ks_pool_release(&cell->friction.pool);
    ks_yarn_destroy(cell->yarn);
    *cell = (ks_periodic_cell){0};
}

bool ks_periodic_relax(ks_periodic_cell *cell, const ks_cell_load loads[2], int64_t max_iterations,
                       ks_periodic_state *state, ks_error *error) {
    for (int axis = 0; axis < 2; axis++) {
        ks_yarn_scene(cell->yarn)->loads[axis] = loads != NULL ? loads[axis] : (ks_cell_load){0};
    }
    *state = (ks_periodic_state){0};
    ks_knitting knitting;
    if (!ks_solve(&cell->solver, max_iterations, error) ||
        !ks_yarn_inspect(cell->yarn, cell->solver.position, &knitting, &state->checks, error)) {
        return false;
    }
    ks_progress progress = cell->solver.progress(cell->solver.self);
    ks_vec3 pitch = cell->solver.position[knitting.layout->point_count - 1];
    state->pitch = (ks_pitch){pitch.x, pitch.y};
    state->force_evaluations = progress.force_evaluations;
    state->converged = progress.converged;
    state->stalled = progress.stall != 0;
    for (size_t i = 0; i < knitting.stitch_count; i++) {
        const ks_stitch_record *stitch = &knitting.stitches[i];
        state->yarn_length += stitch->yarn_length;
        state->weighed_length +=
            stitch->yarn_length * ks_yarn_of_zone(&cell->yarn->material, stitch->zone)->weight;
    }
    return true;
}

bool ks_relax_jersey(const ks_material *material, double stitch_length, ks_vec3 *points,
                     ks_error *error) {
    /* Other figures rest on this shape, so it is relaxed well past the usual tolerance. */
    const double tolerance_scale = 0.1;
    const int most_iterations = 400;
    const int segments = material->model.segments;
    ks_chart repeat = {1,
                       1,
                       1,
                       1,
                       (uint8_t[]){0},
                       1,
                       .zones = &(ks_zone){.type = KS_KNIT, .length = stitch_length}};
    ks_material unset = *material;
    unset.set = unset.posture_stiffness = unset.model.gap = 0;
    ks_periodic_cell cell;
    bool ok = ks_periodic_create(&cell, &repeat, &unset, tolerance_scale, error) &&
              ks_solve(&cell.solver, most_iterations, error);
    for (int i = -1; ok && i <= segments + 1; i++) {
        points[i + 1] = ks_endless_point(cell.yarn, cell.solver.position,
                                         (ks_place){(i + segments) / segments - 1, 0},
                                         (i + segments) % segments);
    }
    ks_periodic_release(&cell);
    return ok;
}

bool ks_periodic_begin_step(ks_periodic_cell *cell, const ks_material *material, ks_error *error) {
    ks_yarn *yarn = cell->yarn;
    if (!ks_friction_anchor(&cell->friction, yarn->position, error)) {
        return false;
    }
    cell->solver.destroy(cell->solver.self);
    cell->solver = (ks_solver){0};
    ks_release_preconditioner(yarn);
    yarn->material = *material;
    ks_system system = ks_friction_system(&cell->friction);
    return ks_prepare_preconditioner(yarn, error) &&
           ks_minimizer_create(&cell->solver, &system, yarn->position, &cell->tolerances, error);
}
