/* A real yarn resists twist, and this one does not. So a wale would fold at its interlocks almost
 * freely, and the ends of jersey would roll right up before its sides could curl. A weak spring on
 * the angle between a loop and its parent stands in. It bears nothing while the wale is straight.
 */
#include "yarn/kernels.h"

/* From the middle of a loop's necks to that of its shoulders, twice over. */
static ks_vec3 rise_of(const ks_workspace *work, const int32_t necks[2],
                       const int32_t shoulders[2]) {
    const ks_double_quad *p = work->position;
    const ks_double_quad rise = p[shoulders[0]] - p[necks[0]] + (p[shoulders[1]] - p[necks[1]]);
    return (ks_vec3){rise[0], rise[1], rise[2]};
}

void ks_add_hinges(const ks_material *material, const ks_patch *patch, ks_workspace *work,
                   double *energy) {
    const double least = 0.1 * material->length_scale * material->length_scale;
    for (const ks_wale_hinge *h = patch->hinges; h < patch->hinges + patch->hinge_count; h++) {
        ks_vec3 along[2];
        double inverse_length[2];
        for (int loop = 0; loop < 2; loop++) {
            const ks_vec3 rise = rise_of(work, h->necks[loop], h->shoulders[loop]);
            inverse_length[loop] = 1 / sqrt(ks_dot(rise, rise) + least);
            along[loop] = ks_scale(rise, inverse_length[loop]);
        }
        const ks_vec3 fold = ks_sub(along[0], along[1]);
        energy[KS_GRIP_ENERGY] += h->stiffness * ks_dot(fold, fold) / 2;
        for (int loop = 0; loop < 2; loop++) {
            const ks_vec3 f =
                ks_scale(ks_across(fold, along[loop]),
                         (loop == 0 ? 1 : -1) * (h->stiffness * inverse_length[loop]));
            for (int side = 0; side < 2; side++) {
                work->force[h->necks[loop][side]] += (ks_quad){(float)f.x, (float)f.y, (float)f.z};
                work->force[h->shoulders[loop][side]] -=
                    (ks_quad){(float)f.x, (float)f.y, (float)f.z};
            }
        }
    }
}
