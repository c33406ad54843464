/* Knots, pins and obstacles, each of which would otherwise be the stiffest thing in the fabric. */
#include <stdlib.h>

#include "yarn/precondition/preconditioner.h"

/* A firm tie makes a point this much stiffer, and its neighbours by a half and a quarter of that.
 */
static const double TIE_STIFFENING = 0.5;

/* A hat's stiffness takes the square of its height, whose mean is this share of the height's. */
static const double HELD_SHARE = 0.5;

/* In length scales: a point this near an obstacle is likely to press on it. */
static const double NEAR_OBSTACLE = 0.1;

/* Collective. The sum of the shares of the ties on each point. */
static void count_ties(ks_yarn *yarn, double *shares) {
    const ks_index owned = yarn->layout.point_count;
    double *ghosts = (double *)yarn->ghost_force;
    memset(ghosts, 0, (size_t)ks_halo_ghost_count(yarn->halo) * sizeof *ghosts);
    for (const ks_patch *p = yarn->patches; p < yarn->patches + yarn->layout.owned_count; p++) {
        for (int32_t end = 0; end < 2 * p->tie_count; end++) {
            const ks_index point = p->point[p->ties[end / 2].slots[end % 2]];
            *(point < owned ? &shares[point] : &ghosts[point - owned]) += p->ties[end / 2].share;
        }
    }
    ks_halo_return_begin(yarn->halo, ghosts, 1);
    ks_halo_return_end(yarn->halo, shares);
}

static void list_tied_points(ks_yarn *yarn, int owned, const double *shares) {
    ks_preconditioner *p = yarn->preconditioner;
    const ks_index first = yarn->layout.first_index[owned];
    const ks_index end = yarn->layout.first_index[owned + 1];
    for (ks_index point = first; point < end; point++) {
        double ties = 0;
        for (int apart = -2; apart <= 2; apart++) {
            const bool within = point + apart >= first && point + apart < end;
            ties += within ? shares[point + apart] / (1 << abs(apart)) : 0;
        }
        if (ties > 0) {
            const ks_tied_point tied = {point, (float)(1 / sqrt(1 + TIE_STIFFENING * ties))};
            KS_APPEND(&yarn->pool, p->tied, tied);
        }
    }
    p->first_tied[owned + 1] = p->tied.count;
}

bool ks_find_tied_points(ks_yarn *yarn, ks_error *error) {
    const ks_layout *layout = &yarn->layout;
    ks_pool scratch = {0};
    double *shares = KS_NEW(&scratch, double, layout->point_count);
    yarn->preconditioner->first_tied = KS_NEW(&yarn->pool, size_t, layout->owned_count + 1);
    const bool ok = ks_team_agree(
        layout->team, ks_pool_check(&scratch, error) && ks_pool_check(&yarn->pool, error), error);
    if (ok) {
        count_ties(yarn, shares);
        for (int owned = 0; owned < layout->owned_count; owned++) {
            list_tied_points(yarn, owned, shares);
        }
    }
    ks_pool_release(&scratch);
    return ok;
}

void ks_hold_tied_points(const ks_preconditioner *p, int owned, float *vector) {
    for (size_t i = p->first_tied[owned]; i < p->first_tied[owned + 1]; i++) {
        for (size_t k = 0; k < 3; k++) {
            vector[3 * (size_t)p->tied.items[i].point + k] *= p->tied.items[i].give;
        }
    }
}

static ks_hold hold_of_obstacles(const ks_yarn *yarn, ks_cell_points cell) {
    const ks_material *m = &yarn->material;
    const double near = m->diameter / 2 + NEAR_OBSTACLE * m->length_scale;
    ks_hold hold = {0};
    for (int i = 0; i < yarn->scene.obstacle_count; i++) {
        for (ks_index p = cell.first; p < cell.first + cell.count; p++) {
            ks_vec3 normal;
            if (ks_obstacle_distance(&yarn->scene.obstacles[i], yarn->position[p], &normal) <
                near) {
                hold.along_z += (float)(normal.z * normal.z);
                hold.every_way += (float)(1 - normal.z * normal.z);
            }
        }
    }
    return hold;
}

void ks_find_holds(const ks_yarn *yarn, int owned, const ks_pin **pin) {
    const ks_preconditioner *p = yarn->preconditioner;
    const ks_material *m = &yarn->material;
    const float to_hats = (float)HELD_SHARE * p->hat;
    const float of_point =
        to_hats * (float)(ks_obstacle_stiffness(m, &yarn->scene) * m->length_scale);
    ks_hold *hold = p->holds;
    for (size_t c = p->lattice.first_cell[owned]; c < p->lattice.first_cell[owned + 1]; c++) {
        const ks_cell_points cell = p->lattice.cells[c];
        const ks_hold points = hold_of_obstacles(yarn, cell);
        *hold = (ks_hold){points.along_z * of_point, points.every_way * of_point};
        if (*pin < yarn->pins + yarn->pin_count && (*pin)->first < cell.first + cell.count) {
            hold->every_way += to_hats * (float)m->pin_stiffness;
            (*pin)++;
        }
        hold++;
    }
}
