/* One evaluation of the yarn's forces, over all ranks. */
#include "yarn/kernels.h"
#include "yarn/mass.h"
#include "yarn/model.h"

enum {
    TURN_X = KS_ENERGY_TERMS,
    TURN_Y,
    TURN_Z,
    FORCE_SQUARED,
    STITCHES,
    SUM_X,
    SUM_XX,
    SUM_Y,
    SUM_YY,
    SUM_COUNT
};

typedef struct pass {
    ks_yarn *yarn;
    const ks_vec3 *position;
    const ks_vec3 *velocity; /* if contacts need it */
    ks_vec3 *force;
    ks_sum sums[SUM_COUNT];
    double clearance;
    bool ok;
    ks_error *error;
} pass;

/* The force on an endless fabric's pitches: the virial, and the load. */
static void add_pitch_forces(const pass *p, const ks_patch *patch, double *energy) {
    const ks_yarn *yarn = p->yarn;
    ks_vec3 force = {0};
    for (int32_t slot = 0; slot < patch->slot_count; slot++) {
        ks_quad f = yarn->work.force[slot];
        ks_cell_position at = patch->lattice[slot];
        force = ks_add(
            force, (ks_vec3){(double)f[0] * at.across, (double)f[1] * at.up, (double)f[0] * at.up});
    }
    const ks_cell_load *loads = yarn->scene.loads;
    ks_vec3 load =
        ks_scale((ks_vec3){loads[0].force, loads[1].force, 0}, (double)yarn->stitch_count);
    energy[KS_EXTERNAL_ENERGY] -= ks_dot(load, p->position[ks_pitch_point(yarn)]);
    force = ks_add(force, load);
    p->force[ks_pitch_point(yarn)] =
        (ks_vec3){loads[0].fixed ? 0 : force.x, loads[1].fixed ? 0 : force.y, force.z};
}

static void evaluate_block(pass *p, int owned) {
    ks_yarn *yarn = p->yarn;
    const ks_material *material = &yarn->material;
    ks_patch *patch = &yarn->patches[owned];
    ks_workspace *work = &yarn->work;
    ks_gather_patch(yarn, patch, p->position);
    p->ok = ks_update_pairs(yarn, owned, p->error);
    if (!p->ok || yarn->fringes_stale) {
        return;
    }
    if (p->velocity != NULL) {
        ks_gather_velocities(yarn, patch, p->velocity);
    }
    double energy[KS_ENERGY_TERMS] = {0};
    ks_find_turns(patch, work);
    if (yarn->set_loops != NULL) {
        ks_add_set(yarn->set_loops + yarn->first_stitch[owned], patch, work, energy);
    }
    ks_add_rods(material, patch, work, energy);
    ks_add_supports(material, &yarn->scene, patch, work, energy);
    ks_add_grips_and_ties(material, patch, work, energy);
    ks_add_hinges(material, patch, work, energy);
    const double elsewhere = work->clearance;
    work->clearance = material->clearance;
    ks_add_contacts(material, patch, p->velocity != NULL, work, energy);
    patch->meets_barrier = work->clearance < material->clearance;
    work->clearance = ks_min(work->clearance, elsewhere);
    ks_scatter_forces(yarn, patch, p->force);
    ks_vec3 turn = ks_turn_of_block(yarn, owned, p->position);
    ks_sum_add(&p->sums[TURN_X], turn.x);
    ks_sum_add(&p->sums[TURN_Y], turn.y);
    ks_sum_add(&p->sums[TURN_Z], turn.z);
    if (patch->lattice != NULL) {
        add_pitch_forces(p, patch, energy);
    }
    for (int term = 0; term < KS_ENERGY_TERMS; term++) {
        ks_sum_add(&p->sums[term], energy[term]);
    }
}

static void evaluate_if(pass *p, int owned, bool with_ghosts) {
    if (p->ok && !p->yarn->fringes_stale && p->yarn->patches[owned].has_ghosts == with_ghosts) {
        evaluate_block(p, owned);
    }
}

static void add_pins(pass *p) {
    const ks_yarn *yarn = p->yarn;
    for (const ks_pin *pin = yarn->pins; pin < yarn->pins + yarn->pin_count; pin++) {
        ks_vec3 away = ks_scale(pin->target, -1);
        for (ks_index i = pin->first; i < pin->first + pin->count; i++) {
            away = ks_add_scaled(away, p->position[i], 1.0 / pin->count);
        }
        ks_vec3 pull = ks_scale(away, -yarn->material.pin_stiffness / pin->count);
        for (ks_index i = pin->first; i < pin->first + pin->count; i++) {
            p->force[i] = ks_add(p->force[i], pull);
        }
        ks_sum_add(&p->sums[KS_EXTERNAL_ENERGY],
                   0.5 * yarn->material.pin_stiffness * ks_dot(away, away));
    }
}

static void measure_block(pass *p, int owned) {
    const ks_yarn *yarn = p->yarn;
    double sums[SUM_COUNT] = {0};
    ks_vec3 squares = {0};
    for (size_t i = yarn->first_stitch[owned]; i < yarn->first_stitch[owned + 1]; i++) {
        ks_cell_points stitch = yarn->stitches[i];
        ks_vec3 own = {0};
        for (const ks_vec3 *f = p->force + stitch.first, *end = f + stitch.count; f < end; f++) {
            own = ks_add(own, (ks_vec3){f->x * f->x, f->y * f->y, f->z * f->z});
        }
        squares = ks_add(squares, own);
        ks_vec3 at = p->position[stitch.first];
        sums[STITCHES] += 1;
        sums[SUM_X] += at.x;
        sums[SUM_XX] += at.x * at.x;
        sums[SUM_Y] += at.y;
        sums[SUM_YY] += at.y * at.y;
    }
    sums[FORCE_SQUARED] = squares.x + squares.y + squares.z;
    for (int i = FORCE_SQUARED; i < SUM_COUNT; i++) {
        ks_sum_add(&p->sums[i], sums[i]);
    }
}

/* Blocks with no ghosts fill the time that the two exchanges take. */
static void run_pass(pass *p) {
    ks_yarn *yarn = p->yarn;
    int blocks = yarn->layout.owned_count;
    if (p->velocity != NULL) {
        ks_halo_fetch(yarn->halo, (const double *)p->velocity, (double *)yarn->ghost_velocity, 3);
    }
    ks_halo_fetch_begin(yarn->halo, (const double *)p->position, (double *)yarn->ghost_position, 3);
    memset(p->force, 0, (size_t)yarn->layout.point_count * sizeof *p->force);
    memset(yarn->ghost_force, 0, (size_t)ks_halo_ghost_count(yarn->halo) * sizeof *p->force);
    int inner = 0;
    for (; inner < blocks && !ks_halo_poll(yarn->halo); inner++) {
        evaluate_if(p, inner, false);
    }
    ks_halo_fetch_end(yarn->halo);
    for (int owned = 0; owned < blocks; owned++) {
        evaluate_if(p, owned, true);
    }
    ks_halo_return_begin(yarn->halo, (const double *)yarn->ghost_force, 3);
    for (bool returned = false; inner < blocks; inner++) {
        returned = returned || ks_halo_poll(yarn->halo);
        evaluate_if(p, inner, false);
    }
    ks_halo_return_end(yarn->halo, (double *)p->force);
    add_pins(p);
}

/* The side of a uniform rectangle with the stitches' spread, and a yarn's thickness more. */
static double extent_of(const pass *p, int sum, int sum_of_squares) {
    double count = ks_sum_value(&p->sums[STITCHES]);
    double mean = ks_sum_value(&p->sums[sum]) / count;
    double variance = ks_sum_value(&p->sums[sum_of_squares]) / count - mean * mean;
    return sqrt(12 * ks_max(0, variance)) + p->yarn->material.diameter;
}

static ks_evaluation summarise(const pass *p) {
    const ks_yarn *yarn = p->yarn;
    ks_evaluation result = {.width = extent_of(p, SUM_X, SUM_XX),
                            .length = extent_of(p, SUM_Y, SUM_YY),
                            .clearance = p->clearance};
    for (int term = 0; term < KS_ENERGY_TERMS; term++) {
        result.energy[term] = ks_sum_value(&p->sums[term]);
        result.total_energy += result.energy[term];
    }
    double points = (double)yarn->layout.first_id[yarn->layout.block_count];
    result.residual =
        sqrt(ks_sum_value(&p->sums[FORCE_SQUARED]) / points) / yarn->material.force_scale;
    if (yarn->graph.form == KS_ENDLESS) {
        result.width = p->position[ks_pitch_point(yarn)].x * yarn->graph.wales;
        result.length = p->position[ks_pitch_point(yarn)].y * yarn->graph.courses;
    }
    return result;
}

bool ks_yarn_forces(void *model, double time, const ks_vec3 *position, const ks_vec3 *velocity,
                    ks_vec3 *force, ks_evaluation *evaluation, ks_error *error) {
    (void)time;
    ks_yarn *yarn = model;
    const ks_material *material = &yarn->material;
    bool rubs = material->contact_damping > 0 || material->friction > 0;
    pass p;
    /* Fringes seldom go stale, so the news of it rides on the one reduction, and the pass is
     * redone. */
    do {
        if (yarn->fringes_stale && !ks_choose_fringes(yarn, position, error)) {
            return false;
        }
        p = (pass){yarn, position, rubs ? velocity : NULL, force, .ok = true, .error = error};
        yarn->work.clearance = material->clearance;
        run_pass(&p);
        for (int owned = 0; evaluation != NULL && owned < yarn->layout.owned_count; owned++) {
            measure_block(&p, owned);
        }
        double flags[3] = {!p.ok, yarn->fringes_stale, -yarn->work.clearance};
        ks_team_reduce(yarn->layout.team, p.sums, evaluation != NULL ? SUM_COUNT : FORCE_SQUARED,
                       flags, 3);
        if (flags[0] > 0) {
            return ks_team_agree(yarn->layout.team, p.ok, error);
        }
        yarn->fringes_stale = flags[1] > 0;
        p.clearance = -flags[2];
    } while (yarn->fringes_stale);

    ks_vec3 turn = {ks_sum_value(&p.sums[TURN_X]), ks_sum_value(&p.sums[TURN_Y]),
                    ks_sum_value(&p.sums[TURN_Z])};
    ks_sum_add(&p.sums[KS_EXTERNAL_ENERGY], ks_add_anchor_forces(yarn, turn, force));
    if (velocity != NULL) {
        ks_mass_add_product(yarn->mass, velocity, -material->damping / material->linear_density,
                            force);
    }
    if (evaluation != NULL) {
        *evaluation = summarise(&p);
        const double *energy = evaluation->energy;
        yarn->tautness =
            energy[KS_STRETCH_ENERGY] / fabs(energy[KS_BEND_ENERGY] + energy[KS_CONTACT_ENERGY]);
    }
    return true;
}
