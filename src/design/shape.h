/* The size of a piece, predicted or measured, and how far it is from what is wanted. */
#ifndef KS_DESIGN_SHAPE_H
#define KS_DESIGN_SHAPE_H

typedef struct ks_level {
    double height, width;
} ks_level;

/* Widths by height, joined by straight lines and level beyond both ends. */
typedef struct ks_profile {
    ks_level *levels; /* from the lowest */
    int count;
} ks_profile;

/* The profile needs a level at least. */
double ks_profile_at(ks_profile profile, double height);

typedef struct ks_shape {
    ks_profile courses; /* a level for each, clear of the flare at the cast-on and bind-off */
    double length;
} ks_shape;

double ks_shape_width(ks_shape shape);

#define KS_SIZE_TOLERANCE 0.01 /* when stitch lengths are free */

typedef struct ks_misfit {
    double width, length; /* found less wanted; of a table, the greatest */
    double height;        /* at which that width is */
    double worst;         /* as a share of what is allowed: a repeat, or 1% */
} ks_misfit;

#endif
