/* Springs, hinges, weight, damping and wind. */
#ifndef KS_SHEET_FORCES_H
#define KS_SHEET_FORCES_H

#include "sheet/sheet.h"
#include "solve/system.h"

/* The forces on the owned particles at sheet->points, whose ghosts must be fresh. `force` has room
 * for the ghosts too, and what they get is incomplete. Without `velocity`, no damping or wind. */
void ks_sheet_forces(const ks_sheet *sheet, double time, const ks_vec3 *velocity, ks_vec3 *force);

/* Collective. The energies at sheet->points, and their extents along x and z; no residual. */
ks_evaluation ks_sheet_evaluate(const ks_sheet *sheet);

#endif
