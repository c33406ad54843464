/* What the minimiser needs to know of the yarn's stiffness. */
#include "yarn/model.h"

/* In length scales over force scales. Each is about the inverse of the stiffness that its kind of
 * motion meets; a hat's is less, since the hats of all levels add up on a smooth one. */
static const double POINT_COMPLIANCE = 0.02, HAT_COMPLIANCE = 0.003, PITCH_COMPLIANCE = 0.02;

/* Under a half, or the smoothing would be singular. */
static const double NEIGHBOUR_SHARE = 0.4;

static double compliance_unit(const ks_yarn *yarn) {
    return yarn->material.length_scale / yarn->material.force_scale;
}

bool ks_prepare_preconditioner(ks_yarn *yarn, ks_error *error) {
    ks_lattice lattice = {.layout = &yarn->layout,
                          .grid = yarn->layout.grid,
                          .cells = yarn->stitches,
                          .first_cell = yarn->first_stitch,
                          .positions = yarn->mesh_positions,
                          .rows_wrap = yarn->graph.form == KS_ENDLESS,
                          .force_scale = yarn->material.force_scale};
    if (yarn->graph.source->lay != NULL && !ks_lay_lattice(yarn, &lattice, error)) {
        return false;
    }
    for (int level = 0; level < KS_MAX_LEVELS; level++) {
        /* One hat moves both layers of a flat tube. */
        double hat = HAT_COMPLIANCE * compliance_unit(yarn) / (yarn->graph.is_layered ? 2 : 1);
        /* A wider hat presses on more of the plates. */
        lattice.compliance[level] =
            (ks_vec3){hat, hat, yarn->scene.gap > 0 ? ldexp(hat, -level) : hat};
    }
    return ks_multilevel_create(&yarn->multilevel, &lattice, error);
}

/* A yarn gives more easily to a force that its neighbours share. Runs across a block's strands,
 * whose ends it couples harmlessly. */
static void smooth_block(const ks_yarn *yarn, int owned, float *vector) {
    enum { STRIP = 1024, POINT = 3 };
    const ks_index *first = yarn->layout.first_index;
    size_t end = POINT * (size_t)(first[owned + 1] - (yarn->graph.form == KS_ENDLESS));
    float own = (float)(POINT_COMPLIANCE * compliance_unit(yarn));
    float shared = own * (float)NEIGHBOUR_SHARE;
    float copy[STRIP + 2 * POINT] = {0};
    for (size_t at = POINT * (size_t)first[owned]; at < end; at += STRIP) {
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

void ks_yarn_precondition(void *model, float *vector) {
    ks_yarn *yarn = model;
    ks_multilevel_restrict(yarn->multilevel, vector);
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        smooth_block(yarn, owned, vector);
        ks_multilevel_prolong(yarn->multilevel, owned, vector);
    }
    for (int k = 0; yarn->graph.form == KS_ENDLESS && k < 3; k++) {
        vector[3 * ks_pitch_point(yarn) + k] *=
            (float)(PITCH_COMPLIANCE * compliance_unit(yarn) / (double)yarn->stitch_count);
    }
}
