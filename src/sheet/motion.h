/* A sheet as a system for the integrators: the methods `springs` and `constraints`. */
#ifndef KS_SHEET_MOTION_H
#define KS_SHEET_MOTION_H

#include "sheet/forces.h"
#include "sheet/self_contact.h"
#include "solve/system.h"

/* Zero it, set the sheet and create the forces. Release its contact at the end. */
typedef struct ks_sheet_motion {
    ks_sheet *sheet;
    double time;        /* at the start of the coming step; the caller keeps it */
    double peak_strain; /* of an edge or a diagonal after any step, where the limit is on */
    double retreats;    /* steps of late that were cut short to keep the stretch limit */
    ks_sheet_forces forces;
    ks_self_contact contact;
} ks_sheet_motion;

ks_system ks_sheet_system(ks_sheet_motion *motion);

/* The longest step that the hard limits serve well; the forces may need a shorter one. */
double ks_sheet_longest_step(const ks_sheet *sheet);

#endif
