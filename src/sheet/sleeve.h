/* Agui's sleeve: a tube of rings on an arm that is bent at the elbow. Where neighbouring rings
 * crowd together they become polygons with flat tops, and those are the folds. */
#ifndef KS_SHEET_SLEEVE_H
#define KS_SHEET_SLEEVE_H

#include "sheet/stage.h"

/* The arm is a round bar: straight, then an arc, then straight. It lies along the wales and bends
 * towards the middle one. The sleeve keeps its length on the outside of the elbow. */
typedef struct ks_sleeve {
    const ks_stage *stage;
    double radius, arm_radius;
    double angle, bend_radius; /* of the arm's axis */
    double bend_length;        /* of the cloth that is on the arc */
    double shrinkage;          /* of the rings' spacing on the inside, as a share */
} ks_sleeve;

/* Refuses an arm that is too thick. */
bool ks_sleeve_check(const ks_stage *stage, ks_error *error);

ks_sleeve ks_sleeve_bent(const ks_stage *stage, double angle);

/* The centre of the ring at `y` in the flat pattern. */
ks_vec3 ks_sleeve_axis(const ks_sleeve *sleeve, double y);
ks_vec3 ks_sleeve_point(const ks_sleeve *sleeve, ks_site site);

#endif
