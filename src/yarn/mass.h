/* The yarn's mass matrix, M_ij = the integral of density b_i b_j: constant, with bandwidth 7.
 *
 * Its inverse decays so fast along the yarn that each strand of a block can be solved alone,
 * together with a short overlap at either end. That takes one exchange, and no rank waits for
 * another. */
#ifndef KS_YARN_MASS_H
#define KS_YARN_MASS_H

#include "yarn/yarn.h"

typedef struct ks_mass ks_mass;

/* Collective, like the solve and the product. Gives the yarn its mass. */
bool ks_mass_create(ks_yarn *yarn, ks_error *error);

/* The sum of each of this rank's rows. */
const double *ks_lumped_mass(const ks_mass *mass);

/* Replaces `vector` with M^-1 times it. */
void ks_mass_solve(ks_mass *mass, ks_vec3 *vector);

/* Adds `factor` times M `vector` to `sum`. */
void ks_mass_add_product(ks_mass *mass, const ks_vec3 *vector, double factor, ks_vec3 *sum);

void ks_mass_destroy(ks_mass *mass); /* takes NULL */

#endif
