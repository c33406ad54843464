#include <string.h>

#include "sheet/catenary.h"
#include "sheet/methods.h"
#include "sheet/motion.h"
#include "sheet/sweeps.h"
#include "solve/dynamics.h"
#include "solve/fields.h"

/* A sheet is at rest when, over several spells in a row, no particle drifts farther than a share of
 * its diagonal. Forces cannot tell, since the hard limits carry some of them. */
static const double SPELL = 0.2;
static const double RESTING_DRIFT = 1e-3;
enum { QUIET_SPELLS = 2, MOST_STARTING_ROUNDS = 2000 };

typedef struct stepping {
    ks_sheet *sheet;
    ks_sheet_motion motion;
    ks_solver dynamics;
    double tolerance;
    ks_vec3 *position, *spell_began_at;
    struct {
        double spell_ends, quiet_spells, drift;
    } rest;
    ks_pool pool;
} stepping;

/* Done by a step, the same would throw the particles. */
static void ease_to_stretch_limit(ks_sheet *sheet) {
    const double limit = sheet->settings->stretch_limit;
    for (int round = 0; round < MOST_STARTING_ROUNDS && limit > 0 &&
                        ks_sheet_greatest_strain(sheet, KS_EDGE_AND_SHEAR_COLOURS) > 0.9 * limit;
         round++) {
        ks_sheet_limit_strain(sheet, KS_EDGE_AND_SHEAR_COLOURS, limit / 2);
        ks_sheet_clear_obstacles(sheet, NULL);
    }
}

static bool start(void *context, ks_error *error) {
    stepping *self = context;
    ks_sheet *sheet = self->sheet;
    if (sheet->settings->start == KS_FROM_CATENARY) {
        ks_catenary_hang(sheet);
        int round = 0;
        while (ks_catenary_relax(sheet, round) > KS_CATENARY_TOLERANCE &&
               round < MOST_STARTING_ROUNDS) {
            round++;
        }
    } else {
        ks_sheet_lay_out(sheet);
    }
    ease_to_stretch_limit(sheet);
    memcpy(self->position, sheet->points, (size_t)sheet->owned * sizeof(ks_vec3));
    self->rest.spell_ends = sheet->stage->pin_time;
    return self->dynamics.start(self->dynamics.self, error);
}

static void end_spell(stepping *self, double time) {
    const ks_sheet *sheet = self->sheet;
    double drift = 0;
    for (ks_index i = 0; i < sheet->owned; i++) {
        drift = ks_max(drift, ks_distance(self->position[i], self->spell_began_at[i]));
        self->spell_began_at[i] = self->position[i];
    }
    ks_team_reduce(sheet->layout.team, NULL, 0, &drift, 1);
    self->rest.drift = drift / ks_cloth_diagonal(sheet->cloth);
    self->rest.quiet_spells = self->rest.drift <= self->tolerance ? self->rest.quiet_spells + 1 : 0;
    self->rest.spell_ends = time + SPELL;
}

static bool step(void *context, ks_error *error) {
    stepping *self = context;
    const ks_solver *dynamics = &self->dynamics;
    self->motion.time = dynamics->progress(dynamics->self).time;
    if (self->motion.time >= self->rest.spell_ends) {
        end_spell(self, self->motion.time);
    }
    return dynamics->step(dynamics->self, error);
}

static ks_progress progress(const void *context) {
    const stepping *self = context;
    ks_progress now = self->dynamics.progress(self->dynamics.self);
    now.evaluation.residual = self->rest.drift;
    if (self->sheet->settings->duration == 0) {
        now.converged = self->rest.quiet_spells >= QUIET_SPELLS;
    }
    return now;
}

static int list_fields(void *context, ks_field fields[KS_MAX_FIELDS]) {
    stepping *self = context;
    const ks_field list[] = {
        {"spell_began_at", KS_FLOAT64, true, 3, self->spell_began_at},
        KS_REAL("rest.spell_ends", self->rest.spell_ends),
        KS_REAL("rest.quiet_spells", self->rest.quiet_spells),
        KS_REAL("rest.drift", self->rest.drift),
        KS_REAL("peak_strain", self->motion.peak_strain),
        KS_REAL("retreats", self->motion.retreats),
    };
    int count = self->dynamics.fields(self->dynamics.self, fields);
    return count + ks_fields_copy(fields + count, list, sizeof list);
}

static void destroy(void *context) {
    stepping *self = context;
    if (self->dynamics.self != NULL) {
        self->dynamics.destroy(self->dynamics.self);
    }
    ks_self_contact_release(&self->motion.contact);
    ks_pool_release(&self->pool);
}

static bool create_dynamics(stepping *self, const ks_solver_settings *settings, ks_error *error) {
    const ks_system system = ks_sheet_system(&self->motion);
    const ks_dynamics_options options = {.integrator = settings->integrator,
                                         .time_step = settings->time_step,
                                         .max_step = ks_sheet_longest_step(self->sheet),
                                         .step_tolerance = settings->step_tolerance,
                                         .stop = KS_WHEN_TIME_ENDS,
                                         .end_time = self->sheet->settings->duration,
                                         .evaluate_every = KS_SHEET_EVALUATED_EVERY};
    return ks_dynamics_create(&self->dynamics, &system, self->position, &options, error);
}

bool ks_sheet_stepping_create(ks_solver *solver, ks_sheet *sheet,
                              const ks_solver_settings *settings, const double **peak_strain,
                              ks_error *error) {
    stepping made = {.sheet = sheet,
                     .motion.sheet = sheet,
                     .tolerance = RESTING_DRIFT * settings->tolerance_scale};
    stepping *self = KS_NEW(&made.pool, stepping, 1);
    made.position = KS_NEW(&made.pool, ks_vec3, sheet->owned);
    made.spell_began_at = KS_NEW(&made.pool, ks_vec3, sheet->owned);
    bool ok = ks_sheet_forces_create(&made.motion.forces, sheet, &made.pool, error);
    if (!ks_team_agree(sheet->layout.team, ok, error)) {
        ks_pool_release(&made.pool);
        return false;
    }
    *self = made;
    if (!create_dynamics(self, settings, error)) {
        destroy(self);
        return false;
    }
    *peak_strain = &self->motion.peak_strain;
    *solver = (ks_solver){.self = self,
                          .layout = &sheet->layout,
                          .position = self->position,
                          .start = start,
                          .step = step,
                          .progress = progress,
                          .fields = list_fields,
                          .destroy = destroy};
    return true;
}
