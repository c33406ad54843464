/* Springs, hinges, panels, weight, damping and wind. */
#ifndef KS_SHEET_FORCES_H
#define KS_SHEET_FORCES_H

#include "base/wide.h"
#include "sheet/sheet.h"
#include "solve/system.h"

/* The springs in batches for the wide kernel. As for the yarn, positions are subtracted in double
 * precision and the rest is single. */
typedef struct ks_sheet_forces {
    struct ks_spring_batch *batches;
    size_t batch_count;
    ks_double_quad *points;
    ks_quad *sums;
} ks_sheet_forces;

bool ks_sheet_forces_create(ks_sheet_forces *forces, const ks_sheet *sheet, ks_pool *pool,
                            ks_error *error);

/* The forces on the owned particles at sheet->points, whose ghosts must be fresh. Without
 * `velocity`, no damping or wind. */
void ks_sheet_forces_find(const ks_sheet_forces *forces, const ks_sheet *sheet, double time,
                          const ks_vec3 *velocity, ks_vec3 *force);

/* Collective. The energies at sheet->points, and their extents along x and z; no residual. */
ks_evaluation ks_sheet_evaluate(const ks_sheet *sheet);

#endif
