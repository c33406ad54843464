#include "study/relax.h"

#include "base/text.h"
#include "export/report.h"
#include "graph/numbering.h"
#include "run/session.h"
#include "solve/dynamics.h"
#include "solve/minimizer.h"
#include "start/scene_setup.h"
#include "store/condition.h"
#include "study/draped_start.h"
#include "study/relax_summary.h"

enum { STEPS_BETWEEN_ENERGIES = 20 };

typedef struct relaxation {
    ks_team *team;
    const ks_case *the_case;
    ks_session *session;
    ks_scene_setup setup;
    ks_draped draped; /* zeroed, unless the run starts from a drape */
    ks_yarn *yarn;
    ks_solver solver;

    ks_knitting knitting;
    bool finished; /* so `knitting` is the result's, and serves the closing frame */
    ks_yarn_checks checks;
    ks_damage damage;
    ks_measures measures;
} relaxation;

static int steps_between_energies(const ks_solver_settings *s) {
    return s->method == KS_DYNAMIC && s->stop == KS_STOP_SETTLED ? STEPS_BETWEEN_ENERGIES : 1;
}

static bool create_solver(relaxation *r, ks_error *error) {
    const ks_solver_settings *s = &r->the_case->settings.solver;
    const ks_material *material = &r->setup.plan.material;
    ks_system system = ks_yarn_system(r->yarn);
    ks_tolerances tolerances = ks_yarn_tolerances(s->tolerance_scale);
    if (s->method == KS_MINIMIZE) {
        return ks_minimizer_create(&r->solver, &system, ks_yarn_position(r->yarn), &tolerances,
                                   error);
    }
    /* The slowest motion decays at the lesser of its overdamped and its underdamped rate. */
    double damping = material->damping / material->linear_density;
    double decay = ks_min(damping / 2, pow(material->slowest_frequency, 2) / damping);
    ks_dynamics_options options = {.integrator = s->integrator,
                                   .time_step = s->time_step,
                                   .max_motion = 0.1 * material->hard_diameter,
                                   .step_tolerance = s->step_tolerance,
                                   .stop = s->stop == KS_STOP_SETTLED ? KS_WHEN_SETTLED
                                                                      : KS_WHEN_ENERGY_FALLS,
                                   .tolerances = tolerances,
                                   .settling_time = 0.25 / decay,
                                   .evaluate_every = steps_between_energies(s)};
    return ks_dynamics_create(&r->solver, &system, ks_yarn_position(r->yarn), &options, error);
}

static int list_stitches(const void *model, ks_cell_range block, ks_id first,
                         ks_numbered_cell *cells) {
    const ks_graph *graph = &((const relaxation *)model)->setup.plan.graph;
    int count = 0;
    for (ks_walk walk = ks_walk_over(graph, block); ks_walk_on(&walk);) {
        if (walk.id.index == 0) {
            ks_cell_range place = {walk.id.wale, walk.id.course, 1, 1};
            int64_t points = ks_graph_count_points(graph, place);
            cells[count++] = (ks_numbered_cell){place.column, place.row, first, points};
            first += points;
        }
    }
    return count;
}

static bool draw_frame(void *model, bool undeformed, ks_frame *frame, ks_error *error) {
    relaxation *r = model;
    ks_yarn_lend_room(r->yarn, r->solver.spare);
    ks_pool pool = {0};
    ks_vec3 *position =
        undeformed ? KS_NEW(&pool, ks_vec3, r->solver.layout->point_count) : r->solver.position;
    bool ok = ks_team_agree(r->team, ks_pool_check(&pool, error), error);
    if (ok && undeformed) {
        ks_yarn_lay_on(r->yarn, r->setup.undeformed, position);
        ok = ks_yarn_inspect_shape(r->yarn, position, &r->knitting, error);
    } else if (ok && !r->finished) {
        ok = ks_yarn_inspect(r->yarn, position, &r->knitting, NULL, error);
    }
    ks_pool_release(&pool);
    *frame = ks_frame_of_knitting(&r->knitting);
    return ok;
}

static void note_damage(ks_session *session, const ks_damage *damage) {
    char account[KS_MESSAGE_SIZE] = "";
    ks_append(account, sizeof account, "%lld broken link%s", (long long)damage->links_broken,
              damage->links_broken > 1 ? "s" : "");
    for (int i = 0; i < damage->place_count; i++) {
        ks_append(account, sizeof account, ", %swale %d of course %d", i == 0 ? "at " : "",
                  damage->places[i].wale + 1, damage->places[i].course + 1);
    }
    ks_append(account, sizeof account, "%s. Try longer stitches there, less load or firmer contact",
              damage->links_broken > damage->place_count ? " and more" : "");
    ks_session_note_damage(session, damage->links_broken, account);
}

static bool finish(void *model, const char *folder, const ks_run_outcome *outcome,
                   ks_error *error) {
    relaxation *r = model;
    if (!ks_yarn_find_damage(r->yarn, r->solver.position, &r->damage, error) ||
        !ks_yarn_inspect(r->yarn, r->solver.position, &r->knitting, &r->checks, error)) {
        return false;
    }
    r->finished = true;
    ks_condition condition = ks_condition_of(outcome->status, r->damage.links_broken);
    if (r->damage.links_broken > 0) {
        condition.wale = r->damage.places[0].wale + 1;
        condition.course = r->damage.places[0].course + 1;
        note_damage(r->session, &r->damage);
    }
    return ks_report_knitting(&r->knitting, r->the_case, &condition, folder, &r->measures, error);
}

static void summarise(void *model, ks_json *json) {
    const relaxation *r = model;
    ks_summarise_relaxation(json, r->the_case, &r->setup.plan, &r->measures, &r->checks,
                            &r->damage);
}

static void note_cast_on(const relaxation *r, FILE *log) {
    const ks_chart *chart = &r->the_case->chart;
    const bool tells = log != NULL && r->team->rank == 0 && chart->tile != NULL;
    for (int wale = 0; tells && wale < chart->wales; wale++) {
        ks_stitch_type type = chart->zones[ks_chart_zone_at(chart, wale, 0)].type;
        if (type == KS_TUCK || type == KS_MISS) {
            (void)fprintf(log,
                          "note: course 1 is the cast-on, so its tucks and misses, from wale %d, "
                          "are knitted\n",
                          wale + 1);
            return;
        }
    }
}

static bool set_up_scene(relaxation *r, FILE *log, ks_error *error) {
    note_cast_on(r, log);
    bool ok = ks_team_agree(r->team, ks_scene_setup_create(&r->setup, r->the_case, error), error);
    if (ok && r->draped.wales > 0) {
        ks_draped_start_apply(&r->draped, r->the_case, &r->setup.plan);
    }
    return ok;
}

bool ks_study_relax(ks_team *team, const ks_case *the_case, const ks_run_options *options,
                    ks_run_outcome *outcome, ks_error *error) {
    ks_case started = *the_case;
    relaxation r = {.team = team, .the_case = &started};
    ks_subject subject = {.model = &r,
                          .list_cells = list_stitches,
                          .frame = draw_frame,
                          .finish = finish,
                          .summarise = summarise,
                          .evaluated_every = steps_between_energies(&the_case->settings.solver)};
    bool ok = options->start_from == NULL ||
              ks_draped_start_read(&r.draped, team, the_case, options->start_from, error);
    started.drape_hash = r.draped.hash;
    ok = ok && ks_session_open(&r.session, team, &started, options, error) &&
         set_up_scene(&r, options->log, error) &&
         ks_yarn_create(&r.yarn, team, &r.setup.plan, error) && create_solver(&r, error) &&
         ks_session_run(r.session, &r.solver, &subject, outcome, error);
    ks_session_close(r.session);
    if (r.solver.destroy != NULL) {
        r.solver.destroy(r.solver.self);
    }
    ks_yarn_destroy(r.yarn);
    ks_scene_setup_release(&r.setup);
    ks_draped_release(&r.draped);
    return ok;
}
