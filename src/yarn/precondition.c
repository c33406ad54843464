/* What the minimiser needs to know of the yarn's stiffness and of how far it may step. */
#include "yarn/model.h"
#include "yarn/tune.h"

static float G_local, G_s1, G_s2;

static double compliance_unit(const ks_yarn *yarn) {
    return yarn->material.length_scale / yarn->material.force_scale;
}

bool ks_prepare_preconditioner(ks_yarn *yarn, ks_error *error) {
    ks_lattice lattice = {.layout = &yarn->layout,
                          .cells = yarn->stitches,
                          .first_cell = yarn->first_stitch,
                          .positions = yarn->mesh_positions,
                          .rows_wrap = yarn->fabric.form == KS_ENDLESS,
                          .force_scale = yarn->material.force_scale};
    G_local = (float)TUNE("LOC", 0.02);
    G_s1 = (float)TUNE("S1", 0.4);
    G_s2 = (float)TUNE("S2", 0);
    for (int level = 0; level < KS_MAX_LEVELS; level++) {
        double in_plane =
            (level == 0 ? TUNE("H0", 0.002) : TUNE("H", 0.002)) * compliance_unit(yarn);
        double normal = (level == 0 ? TUNE("Z0", 0.003) : TUNE("Z", 0.002)) *
                        compliance_unit(yarn) *
                        (yarn->scene.gap > 0 ? pow(TUNE("ZD", 0.5), level) : 1);
        lattice.compliance[level] = (ks_vec3){in_plane, in_plane, normal};
    }
    return ks_multilevel_create(&yarn->multilevel, &lattice, error);
}

void ks_yarn_precondition(void *model, float *vector) {
    ks_yarn *yarn = model;
    const ks_layout *layout = &yarn->layout;
    float local = G_local * (float)compliance_unit(yarn);
    ks_multilevel_restrict(yarn->multilevel, vector);
    for (int owned = 0; owned < layout->owned_count; owned++) {
        float p1[3] = {0}, p2[3] = {0};
        size_t end = 3 * (size_t)layout->first_index[owned + 1];
        if (yarn->fabric.form == KS_ENDLESS)
            end -= 3;
        for (size_t i = 3 * (size_t)layout->first_index[owned]; i < end; i += 3) {
            for (size_t k = 0; k < 3; k++) {
                float f = vector[i + k];
                vector[i + k] =
                    local * (f + G_s1 * (p1[k] + (i + 3 < end ? vector[i + 3 + k] : 0)) +
                             G_s2 * (p2[k] + (i + 6 < end ? vector[i + 6 + k] : 0)));
                p2[k] = p1[k];
                p1[k] = f;
            }
        }
        ks_multilevel_prolong(yarn->multilevel, owned, vector);
    }
    for (int k = 0; yarn->fabric.form == KS_ENDLESS && k < 3; k++) {
        vector[3 * ks_pitch_point(yarn) + k] *=
            (float)(TUNE("PITCH", 0.02) * compliance_unit(yarn) / (double)yarn->stitch_count);
    }
}

static float squared_distance(const float *a, const float *b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
           (a[2] - b[2]) * (a[2] - b[2]);
}

double ks_yarn_relative_motion(void *model, const float *direction) {
    const ks_yarn *yarn = model;
    const float still[3] = {0};
    float greatest = 0;
    for (size_t s = 0; s < yarn->stitch_count; s++) {
        const float *first = direction + 3 * (size_t)yarn->stitches[s].first;
        const float *datum = yarn->scene.confined ? first : still;
        for (int32_t i = 0; i < yarn->stitches[s].count; i++) {
            float square = squared_distance(first + 3 * i, datum);
            greatest = square > greatest ? square : greatest;
        }
    }
    double motion = sqrt((double)greatest);
    if (yarn->fabric.form == KS_ENDLESS) {
        motion +=
            2 * sqrt((double)squared_distance(direction + 3 * (size_t)ks_pitch_point(yarn), still));
    }
    return motion;
}
