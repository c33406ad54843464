/* The direction is a combination of past steps and past preconditioned forces, whose coefficients
 * come from a small table of dot products. So an iteration makes two passes over its history, which
 * is held in floats, and applies the preconditioner once. */
#include "solve/minimizer.h"

#include <stdio.h>

#include "solve/fields.h"
#include "solve/float_vectors.h"
#include "solve/stall.h"

enum { PAIRS = KS_MINIMIZER_PAIRS, SLOTS = PAIRS + 1, MAX_TRIALS = 12 };

/* Of the motion that would just close the clearances before and after a step. */
static const double SAFE_SHARE = 0.9;
static const double SUFFICIENT_DECREASE = 1e-4;

/* Trust in the history grows by this after a whole step, and never falls below the least. */
static const double TRUST_GROWTH = 2, LEAST_TRUST = 1e-3;

/* The kernels round to floats, so a rise by this share of the energy may be no rise at all. */
static const double ENERGY_NOISE = 3e-7;

/* Iterate k lives in slot k % SLOTS, with force f, pull h = H f and the direction d it left by. */
typedef struct state {
    double force_pull[SLOTS][SLOTS];      /* f_i . h_j */
    double direction_force[SLOTS][SLOTS]; /* d_i . f_j, for j >= i */
    double step[SLOTS];
    double scale;   /* of the preconditioner, from the newest pair */
    double pairs;   /* that are remembered; -1 if even the present pull is not */
    double caution; /* the share of steepest descent in the direction */
    double iterations, evaluations;
    ks_evaluation evaluation;
    ks_settling settling;
    ks_stall_watch stall;
} state;

typedef struct minimizer {
    ks_system system;
    ks_tolerances tolerances;
    ks_vec3 *position, *force;
    float *pull[SLOTS];
    float *direction[PAIRS]; /* iterate k's is at k % PAIRS, and overwrites the oldest */
    state state;
    bool stepped; /* since it started or was restored, so the system last saw this position */
    ks_pool pool, history_pool;
} minimizer;

static int slot_of(const minimizer *m, int age) {
    return (int)(((int64_t)m->state.iterations - age) % SLOTS);
}

static float *direction_of(const minimizer *m, int age) {
    return m->direction[((int64_t)m->state.iterations - age) % PAIRS];
}

static bool evaluate(minimizer *m, ks_evaluation *evaluation, ks_error *error) {
    m->state.evaluations++;
    return m->system.forces(m->system.model, 0, m->position, NULL, m->force, evaluation, error);
}

/* Lists the pulls from the newest back, then the directions. Returns how many. */
static int list_history(const minimizer *m, const float *vectors[2 * SLOTS]) {
    int pairs = (int)m->state.pairs;
    for (int age = 0; age <= pairs; age++) {
        vectors[age] = m->pull[slot_of(m, age)];
        if (age > 0) {
            vectors[pairs + age] = direction_of(m, age);
        }
    }
    return 2 * pairs + 1;
}

static void remember_forces(minimizer *m) {
    state *s = &m->state;
    int now = slot_of(m, 0);
    m->system.precondition(m->system.model, m->force, m->pull[now]);

    const float *vectors[2 * SLOTS];
    double dots[2 * SLOTS];
    ks_floats_dot(m->system.layout, m->force, vectors, list_history(m, vectors), dots);
    for (int age = 0; age <= (int)s->pairs; age++) {
        int then = slot_of(m, age);
        s->force_pull[now][then] = s->force_pull[then][now] = dots[age];
        if (age > 0) {
            s->direction_force[then][now] = dots[(int)s->pairs + age];
        }
    }
}

static void arrive(minimizer *m) {
    state *s = &m->state;
    remember_forces(m);
    (void)ks_settling_update(&s->settling, &m->tolerances, (int64_t)s->iterations, &s->evaluation);
}

/* Pair `age` is the step s from that iterate to the next, and the fall y of the force over it. */
static double step_dot_fall(const minimizer *m, int step_age, int fall_age) {
    const double *row = m->state.direction_force[slot_of(m, step_age)];
    return m->state.step[slot_of(m, step_age)] *
           (row[slot_of(m, fall_age)] - row[slot_of(m, fall_age - 1)]);
}

static double fall_dot_pull(const minimizer *m, int fall_age, int pull_age) {
    const double *row = m->state.force_pull[slot_of(m, pull_age)];
    return row[slot_of(m, fall_age)] - row[slot_of(m, fall_age - 1)];
}

/* The two-loop recursion, on coefficients. A pair without positive curvature is left out. */
static void choose_weights(minimizer *m, double weights[2 * SLOTS]) {
    state *s = &m->state;
    int pairs = (int)s->pairs;
    double *of_pull = weights;
    double *of_step = weights + pairs;
    double alpha[SLOTS] = {0};
    of_pull[0] = 1;
    for (int age = 1; age <= pairs; age++) {
        double curvature = step_dot_fall(m, age, age);
        double dot = s->step[slot_of(m, age)] * s->direction_force[slot_of(m, age)][slot_of(m, 0)];
        for (int newer = 1; newer < age; newer++) {
            dot -= alpha[newer] * step_dot_fall(m, age, newer);
        }
        alpha[age] = curvature > 0 ? dot / curvature : 0;
        of_pull[age] = -alpha[age];
        of_pull[age - 1] += alpha[age];
    }
    if (pairs > 0) {
        double stiffness = fall_dot_pull(m, 1, 1) - fall_dot_pull(m, 1, 0);
        double curvature = step_dot_fall(m, 1, 1);
        s->scale = curvature > 0 && stiffness > 0 ? curvature / stiffness : s->scale;
    }
    for (int age = 0; age <= pairs; age++) {
        of_pull[age] *= s->scale;
    }
    for (int age = pairs; age >= 1; age--) {
        double curvature = step_dot_fall(m, age, age);
        double dot = 0;
        for (int other = 0; other <= pairs; other++) {
            dot += of_pull[other] * fall_dot_pull(m, age, other);
            dot += other > age ? of_step[other] * step_dot_fall(m, other, age) : 0;
        }
        of_step[age] = curvature > 0 ? alpha[age] - dot / curvature : 0;
    }
    for (int age = 1; age <= pairs; age++) {
        of_step[age] *= s->step[slot_of(m, age)];
    }
}

/* Powell's dogleg. Far from rest the history asks for far more than a step may take, and if all is
 * cut short alike, the present forces count for nothing: a strand coasts on against them. So only
 * the history's part is cut. */
static void lean_to_steepest_descent(const state *s, double weights[2 * SLOTS]) {
    for (int i = 0; i < 2 * SLOTS; i++) {
        weights[i] *= 1 - s->caution;
    }
    weights[0] += s->caution * s->scale;
}

/* Returns the rate at which the energy falls along the new direction. */
static double choose_direction(minimizer *m) {
    state *s = &m->state;
    int now = slot_of(m, 0);
    double weights[2 * SLOTS] = {0};
    choose_weights(m, weights);
    lean_to_steepest_descent(s, weights);
    double descent = weights[0] * s->force_pull[now][now];
    for (int age = 1; age <= (int)s->pairs; age++) {
        int then = slot_of(m, age);
        descent += weights[age] * s->force_pull[now][then] +
                   weights[(int)s->pairs + age] * s->direction_force[then][now];
    }
    if (!(descent > 0)) {
        s->pairs = 0;
        weights[0] = s->scale;
        descent = s->scale * s->force_pull[now][now];
    }
    const float *vectors[2 * SLOTS];
    int count = list_history(m, vectors);
    ks_floats_combine(m->system.layout, vectors, weights, count, direction_of(m, 0));
    s->direction_force[now][now] = descent;
    return descent;
}

/* How far strands move along a direction, against the room that they have. */
typedef struct step_bound {
    double room, motion;
    double longest; /* the first step to try */
} step_bound;

static step_bound bound_step(minimizer *m, const float *direction) {
    const ks_system *system = &m->system;
    const double clearance = m->state.evaluation.clearance;
    const double room = system->closing_share != NULL ? system->room : clearance;
    const double harmless = (room + clearance) / 2;
    double most[2] = {ks_max(harmless, system->relative_motion(system->model, direction, harmless)),
                      SAFE_SHARE};
    if (system->closing_share != NULL && clearance < room) {
        most[1] = ks_max(most[1], system->closing_share(system->model, direction));
    }
    ks_team_reduce(system->layout->team, NULL, 0, most, 2);
    return (step_bound){room, most[0],
                        ks_min(SAFE_SHARE / most[1], SAFE_SHARE * 2 * harmless / most[0])};
}

static double rounding_of_energy(const minimizer *m) {
    const ks_layout *layout = m->system.layout;
    const ks_evaluation *now = &m->state.evaluation;
    double points = (double)layout->first_id[layout->block_count];
    return ENERGY_NOISE * (fabs(now->total_energy - now->energy[KS_EXTERNAL_ENERGY]) +
                           sqrt(points) * m->system.force_scale * m->system.length_scale);
}

/* If every trial is uphill, it goes back to where it began and clears `moved`. */
static bool search_line(minimizer *m, double descent, bool *moved, ks_error *error) {
    state *s = &m->state;
    const float *direction = direction_of(m, 0);
    double before = s->evaluation.total_energy;
    double noise = rounding_of_energy(m);
    double taken = 0;
    const step_bound bound = bound_step(m, direction);
    double step = bound.longest;
    bool safe = false;
    for (int trial = 0; trial < MAX_TRIALS; trial++) {
        ks_floats_advance(m->system.layout, m->position, direction, step - taken);
        taken = step;
        if (!evaluate(m, &s->evaluation, error)) {
            return false;
        }
        /* To cross, two strands must close one clearance and open the other. */
        double safe_step = (bound.room + s->evaluation.clearance) / bound.motion;
        double rise = s->evaluation.total_energy - before;
        safe = step < safe_step;
        if (rise > noise - SUFFICIENT_DECREASE * step * descent || isnan(rise)) {
            double at_parabola = 0.5 * step * descent / (rise + step * descent);
            step *= isfinite(at_parabola) ? ks_clamp(at_parabola, 0.1, 0.5) : 0.1;
        } else if (safe) {
            break;
        }
        step = ks_min(step, SAFE_SHARE * safe_step);
    }
    *moved = safe && s->evaluation.total_energy - before <= noise;
    if (!*moved) {
        /* Steepest descent must not repeat the trials that it has just failed by. */
        s->scale *= s->pairs == 0 ? bound.longest / 2 : 1;
        ks_floats_advance(m->system.layout, m->position, direction, -taken);
        taken = 0;
        if (!evaluate(m, &s->evaluation, error)) {
            return false;
        }
    }
    s->step[slot_of(m, 0)] = taken;
    return isfinite(s->evaluation.total_energy) ||
           ks_fail(error, KS_NOT_CONVERGED,
                   "the energy is not a number at iteration %.0f. Look for a value in the case "
                   "that is far from any real yarn's",
                   s->iterations);
}

static bool take_step(void *self, ks_error *error) {
    minimizer *m = self;
    state *s = &m->state;
    bool moved = false;
    if (!m->stepped &&
        !m->system.forces(m->system.model, 0, m->position, NULL, m->force, &s->evaluation, error)) {
        return false;
    }
    m->stepped = true;
    if (s->pairs < 0) {
        s->pairs = 0;
        remember_forces(m);
    }
    if (!search_line(m, choose_direction(m), &moved, error)) {
        return false;
    }
    s->caution =
        1 - ks_clamp((1 - s->caution) * s->step[slot_of(m, 0)] * TRUST_GROWTH, LEAST_TRUST, 1);
    s->iterations++;
    /* Without a history, the next direction is that of steepest descent. */
    s->pairs = moved ? ks_min(s->pairs + 1, PAIRS) : 0;
    arrive(m);
    ks_stall_update(&s->stall, &s->evaluation, rounding_of_energy(m), moved);
    return true;
}

static bool start(void *self, ks_error *error) {
    minimizer *m = self;
    m->state = (state){.scale = 1};
    m->stepped = false;
    if (!evaluate(m, &m->state.evaluation, error)) {
        return false;
    }
    arrive(m);
    return true;
}

static ks_progress progress(const void *self) {
    const minimizer *m = self;
    const state *s = &m->state;
    return (ks_progress){.iterations = (int64_t)s->iterations,
                         .force_evaluations = (int64_t)s->evaluations,
                         .evaluation = s->evaluation,
                         .converged = ks_has_settled(&s->settling, &m->tolerances,
                                                     (int64_t)s->iterations, &s->evaluation),
                         .stall = ks_stall_of(&s->stall, &m->tolerances, &s->evaluation)};
}

static int list_fields(void *self, ks_field fields[KS_MAX_FIELDS]) {
    minimizer *m = self;
    state *s = &m->state;
    const ks_field list[] = {
        {"position", KS_FLOAT64, true, 3, m->position},
        {"minimizer.force_pull", KS_FLOAT64, false, SLOTS * SLOTS, s->force_pull},
        {"minimizer.direction_force", KS_FLOAT64, false, SLOTS * SLOTS, s->direction_force},
        KS_REALS("minimizer.step", s->step),
        KS_REAL("minimizer.scale", s->scale),
        KS_REAL("minimizer.pairs", s->pairs),
        KS_REAL("minimizer.caution", s->caution),
        KS_REAL("minimizer.iterations", s->iterations),
        KS_REAL("minimizer.evaluations", s->evaluations),
    };
    int count = ks_fields_copy(fields, list, sizeof list);
    count += ks_evaluation_fields(&s->evaluation, fields + count);
    count += ks_settling_fields(&s->settling, fields + count);
    count += ks_stall_fields(&s->stall, fields + count);
    for (int i = 0; s->pairs >= 0 && i < SLOTS + PAIRS; i++, count++) {
        bool is_pull = i < SLOTS;
        fields[count] =
            (ks_field){"", KS_FLOAT32, true, 3, is_pull ? m->pull[i] : m->direction[i - SLOTS]};
        (void)snprintf(fields[count].name, sizeof fields[count].name, "%s_%d",
                       is_pull ? "pull" : "direction", i % SLOTS);
    }
    return count;
}

static void retire(void *self) {
    minimizer *m = self;
    m->state.pairs = -1;
    ks_pool_release(&m->history_pool);
}

static void destroy(void *self) {
    retire(self);
    ks_pool_release(&((minimizer *)self)->pool);
}

bool ks_minimizer_create(ks_solver *solver, const ks_system *system, ks_vec3 *position,
                         const ks_tolerances *tolerances, ks_error *error) {
    ks_pool pool = {0};
    size_t points = (size_t)system->layout->point_count;
    minimizer made = {.system = *system, .tolerances = *tolerances, .position = position};
    made.force = KS_NEW(&pool, ks_vec3, points);
    for (int i = 0; i < SLOTS; i++) {
        made.pull[i] = KS_NEW(&made.history_pool, float, 3 * points + KS_FLOATS_PADDING);
    }
    for (int i = 0; i < PAIRS; i++) {
        made.direction[i] = KS_NEW(&made.history_pool, float, 3 * points + KS_FLOATS_PADDING);
    }
    minimizer *m = KS_NEW(&pool, minimizer, 1);
    const bool ok = ks_pool_check(&pool, error) && ks_pool_check(&made.history_pool, error);
    if (!ks_team_agree(system->layout->team, ok, error)) {
        ks_pool_release(&made.history_pool);
        ks_pool_release(&pool);
        return false;
    }
    *m = made;
    m->pool = pool;
    *solver = (ks_solver){.self = m,
                          .layout = system->layout,
                          .position = position,
                          .start = start,
                          .step = take_step,
                          .progress = progress,
                          .fields = list_fields,
                          .destroy = destroy,
                          .spare = m->force,
                          .retire = retire};
    return true;
}

bool ks_solve(const ks_solver *solver, int64_t limit, ks_error *error) {
    bool ok = solver->start(solver->self, error);
    for (int64_t i = 0; ok && i < limit; i++) {
        ks_progress now = solver->progress(solver->self);
        if (now.converged || now.stall != KS_MOVING) {
            break;
        }
        ok = solver->step(solver->self, error);
    }
    return ok;
}
