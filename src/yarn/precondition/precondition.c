/* What the minimiser needs to know of the yarn's stiffness. A yarn is tens of times stiffer along
 * itself than across. So the motions that are worth taking far, of single points and of hats, go
 * between two passes of a filter that keeps them from stretching it. */
#include "solve/float_vectors.h"
#include "yarn/precondition/preconditioner.h"

/* In length scales over force scales. Each is about the inverse of the stiffness that its kind of
 * motion meets; a hat's is less, since the hats of all levels add up on a smooth one. */
typedef struct compliances {
    double stretch, point, hat, pitch;
} compliances;

static const compliances FILTERED = {.stretch = 0.02, .point = 0.2, .hat = 0.028};

/* An endless repeat is small, and its pitches stretch all its yarn at once. */
static const compliances UNFILTERED = {.point = 0.02, .hat = 0.003, .pitch = 0.02};

/* Of a hat, against the same hat sliding in the plane. Between plates it gives more to a force
 * across them, until it is wide enough to press on many of their points. */
static const double TURNING = 3, ACROSS_PLATES = 2, PLATES_AT_EACH_CELL = 0.05;

/* Taut yarn, such as that of a rough start, is stiff across as well. */
static const double STIFFENING_WHEN_TAUT = 20;

/* Under a half, or the smoothing would be singular. */
static const double NEIGHBOUR_SHARE = 0.4;

/* False for every endless repeat: a gauge's, a tensile test's, a motif, and a rest shape. */
static bool is_filtered(const ks_yarn *yarn) {
    return yarn->graph.form != KS_ENDLESS;
}

static void make_hats_rigid(ks_yarn *yarn) {
    ks_preconditioner *p = yarn->preconditioner;
    const ks_graph *graph = &yarn->graph;
    p->lattice.rigid =
        (ks_rigid_hats){(graph->wales + graph->courses) * graph->longest_loop, TURNING};
    p->lattice.compliance[0] = (ks_vec3){0}; /* one loop would turn against its interlocks */
    size_t most = 0;
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        const size_t cells = p->lattice.first_cell[owned + 1] - p->lattice.first_cell[owned];
        most = cells > most ? cells : most;
    }
    p->holds = KS_NEW(&yarn->pool, ks_hold, most);
}

static double across_plates(const ks_yarn *yarn, int level) {
    if (!ks_has_plates(&yarn->scene)) {
        return 1;
    }
    return is_filtered(yarn) ? 1 / (1 / ACROSS_PLATES + ldexp(PLATES_AT_EACH_CELL, 2 * level))
                             : ldexp(1, -level);
}

static bool create_hats(ks_yarn *yarn, ks_error *error) {
    ks_preconditioner *p = yarn->preconditioner;
    p->lattice = (ks_lattice){.layout = &yarn->layout,
                              .grid = yarn->layout.grid,
                              .cells = yarn->stitches,
                              .first_cell = yarn->first_stitch,
                              .positions = yarn->mesh_positions,
                              .rows_wrap = yarn->graph.form == KS_ENDLESS,
                              .force_scale = yarn->material.force_scale};
    if (yarn->graph.source->lay != NULL && !ks_lay_lattice(yarn, &p->lattice, error)) {
        return false;
    }
    for (int level = 0; level < KS_MAX_LEVELS; level++) {
        p->lattice.compliance[level] =
            (ks_vec3){p->hat, p->hat, p->hat * across_plates(yarn, level)};
    }
    if (is_filtered(yarn) && !ks_has_plates(&yarn->scene)) {
        make_hats_rigid(yarn);
    }
    return ks_multilevel_create(&p->multilevel, &p->lattice, error);
}

bool ks_prepare_preconditioner(ks_yarn *yarn, ks_error *error) {
    ks_preconditioner *p = KS_NEW(&yarn->pool, ks_preconditioner, 1);
    yarn->preconditioner = p;
    if (!ks_team_agree(yarn->layout.team, ks_pool_check(&yarn->pool, error), error)) {
        return false;
    }
    const compliances c = is_filtered(yarn) ? FILTERED : UNFILTERED;
    const double unit = yarn->material.length_scale / yarn->material.force_scale;
    p->stretch = (float)(c.stretch * unit);
    p->point = (float)(c.point * unit);
    /* One hat moves both layers of a flat tube. */
    p->hat = (float)(c.hat * unit / (yarn->graph.is_layered ? 2 : 1));
    p->pitch = (float)(c.pitch * unit / (double)yarn->stitch_count);
    return create_hats(yarn, error) &&
           (!is_filtered(yarn) || (ks_find_tied_points(yarn, error) &&
                                   ks_stretch_filter_create(&p->filter, yarn, error)));
}

void ks_release_preconditioner(ks_yarn *yarn) {
    if (yarn->preconditioner != NULL) {
        ks_multilevel_destroy(yarn->preconditioner->multilevel);
        ks_stretch_filter_release(&yarn->preconditioner->filter);
    }
    yarn->preconditioner = NULL;
}

/* A yarn gives more easily to a force that its neighbours share. Runs across a block's strands,
 * whose ends it couples harmlessly. */
static void smooth(float *vector, ks_index first, ks_index last, float own) {
    enum { STRIP = 1024, POINT = 3 };
    const size_t end = POINT * (size_t)last;
    const float shared = own * (float)NEIGHBOUR_SHARE;
    float copy[STRIP + 2 * POINT] = {0};
    for (size_t at = POINT * (size_t)first; at < end; at += STRIP) {
        size_t length = end - at < STRIP ? end - at : STRIP;
        size_t with_next = end - at < STRIP + POINT ? end - at : STRIP + POINT;
        memcpy(copy, copy + STRIP, POINT * sizeof(float));
        memset(copy + POINT + length, 0, POINT * sizeof(float));
        memcpy(copy + POINT, vector + at, with_next * sizeof(float));
        for (size_t i = 0; i < length; i++) {
            vector[at + i] = own * copy[i + POINT] + shared * (copy[i] + copy[i + POINT + POINT]);
        }
    }
}

static void precondition_repeat(const ks_yarn *yarn, const ks_vec3 *force, float *pull) {
    const ks_preconditioner *p = yarn->preconditioner;
    ks_floats_from(force, 0, yarn->layout.point_count, pull);
    ks_multilevel_restrict(p->multilevel, 0, pull);
    ks_multilevel_total(p->multilevel);
    smooth(pull, 0, ks_pitch_point(yarn), p->point);
    ks_multilevel_prolong(p->multilevel, 0, pull);
    for (int k = 0; k < 3; k++) {
        pull[3 * ks_pitch_point(yarn) + k] *= p->pitch;
    }
}

static void precondition_fabric(const ks_yarn *yarn, const ks_vec3 *force, float *pull) {
    ks_preconditioner *p = yarn->preconditioner;
    const ks_index *first = yarn->layout.first_index;
    const int blocks = yarn->layout.owned_count;
    const ks_pin *pin = yarn->pins;
    ks_filter_fetch_forces(&p->filter, force);
    for (int b = 0; b < blocks; b++) {
        ks_floats_from(force, first[b], first[b + 1], pull);
        ks_filter_block(&p->filter, b, pull);
        if (p->holds == NULL) {
            ks_multilevel_restrict(p->multilevel, b, pull);
        } else if (first[b + 1] > first[b]) {
            ks_find_holds(yarn, b, &pin);
            ks_multilevel_restrict_rigid(p->multilevel, b, yarn->position, p->holds, pull);
        }
        ks_hold_tied_points(p, b, pull);
        smooth(pull, first[b], first[b + 1], p->point);
        ks_hold_tied_points(p, b, pull);
    }
    ks_multilevel_total(p->multilevel);
    for (int b = 0; b < blocks; b++) {
        if (p->holds == NULL) {
            ks_multilevel_prolong(p->multilevel, b, pull);
        } else if (first[b + 1] > first[b]) {
            ks_multilevel_prolong_rigid(p->multilevel, b, yarn->position, pull);
        }
    }
    const float slack = (float)(1 / (1 + STIFFENING_WHEN_TAUT * yarn->tautness));
    ks_filter_fetch_motions(&p->filter, pull);
    for (int b = 0; b < blocks; b++) {
        ks_filter_block(&p->filter, b, pull);
        ks_floats_add(force, first[b], first[b + 1], p->stretch, slack, pull);
    }
}

void ks_yarn_precondition(void *model, const ks_vec3 *force, float *pull) {
    const ks_yarn *yarn = model;
    ks_multilevel_clear(yarn->preconditioner->multilevel);
    (is_filtered(yarn) ? precondition_fabric : precondition_repeat)(yarn, force, pull);
}
