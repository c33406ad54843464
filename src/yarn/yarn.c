#include "yarn/mass.h"
#include "yarn/model.h"

static int64_t count_points(const void *context, ks_cell_range cells) {
    const ks_graph *graph = context;
    return ks_graph_count_points(graph, cells) + (graph->form == KS_ENDLESS);
}

bool ks_yarn_create(ks_yarn **yarn, ks_team *team, const ks_yarn_plan *plan, ks_error *error) {
    ks_pool pool = {0};
    ks_yarn *y = KS_NEW(&pool, ks_yarn, 1);
    *yarn = y;
    if (y != NULL) {
        *y = (ks_yarn){.graph = plan->graph,
                       .material = plan->material,
                       .scene = plan->scene,
                       .find_jersey = plan->find_jersey,
                       .pool = pool};
    }
    if (!ks_team_agree(team, ks_pool_check(&pool, error), error) || y == NULL) {
        return false;
    }
    ks_grid grid = ks_graph_grid(&y->graph, plan->block_side);
    y->fringes_stale = true;
    y->drift_weight = ks_drift_weight(y);
    return ks_layout_create(&y->layout, team, grid, count_points, &y->graph, error) &&
           ks_team_agree(team, ks_knit_stitches(y, error) && ks_prepare_set(y, error), error) &&
           ks_prepare_rotation_anchor(y, error) && ks_build_patches(y, NULL, error) &&
           (plan->has_mass ? ks_mass_create(y, error) : ks_prepare_preconditioner(y, error));
}

void ks_yarn_destroy(ks_yarn *yarn) {
    if (yarn == NULL) {
        return;
    }
    for (int owned = 0; yarn->patches != NULL && owned < yarn->layout.owned_count; owned++) {
        ks_pool_release(&yarn->patches[owned].pool);
    }
    ks_mass_destroy(yarn->mass);
    ks_release_preconditioner(yarn);
    ks_halo_destroy(yarn->halo);
    ks_workspace_release(&yarn->work);
    ks_layout_release(&yarn->layout);
    ks_pool_release(&yarn->ghost_pool);
    ks_pool_release(&yarn->inspection_pool);
    ks_pool_release(&yarn->pool);
}

ks_vec3 *ks_yarn_position(ks_yarn *yarn) {
    return yarn->position;
}

ks_scene *ks_yarn_scene(ks_yarn *yarn) {
    return &yarn->scene;
}

static void divide_by_mass(void *model, ks_vec3 *force) {
    ks_mass_solve(((ks_yarn *)model)->mass, force);
}

ks_system ks_yarn_system(ks_yarn *yarn) {
    return (ks_system){.layout = &yarn->layout,
                       .model = yarn,
                       .force_scale = yarn->material.force_scale,
                       .length_scale = yarn->material.hard_diameter,
                       .forces = ks_yarn_forces,
                       .divide_by_mass = divide_by_mass,
                       .mass = yarn->mass != NULL ? ks_lumped_mass(yarn->mass) : NULL,
                       .precondition = ks_yarn_precondition,
                       .relative_motion = ks_yarn_relative_motion,
                       .closing_share = ks_yarn_closing_share,
                       .room = yarn->material.clearance};
}

ks_tolerances ks_yarn_tolerances(double scale) {
    return (ks_tolerances){
        .residual = 1e-3 * scale, .energy = 1e-4 * scale, .outline = 2e-4 * scale, .window = 20};
}
