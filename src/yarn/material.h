/* The constants of the yarn's energies, derived from a case. docs/model.md gives the formulae. */
#ifndef KS_YARN_MATERIAL_H
#define KS_YARN_MATERIAL_H

#include "base/vec3.h"
#include "base/wide.h"
#include "chart/compiler.h"
#include "yarn/basis.h"

enum { KS_MAX_QUADRATURE = 5, KS_MAX_SPHERE_GROUPS = 4 };

/* Where a sphere is on its segment. Each weight fills all lanes. */
typedef struct ks_sphere {
    ks_wide of_point[4];
    ks_wide of_step[3];
} ks_sphere;

/* How two loops lie in the fabric. */
typedef enum ks_kinship {
    KS_INTERLOCKED,  /* one is drawn through the other, or through its neighbour */
    KS_SIDE_BY_SIDE, /* they are one loop, or next along the course, or head to foot in a wale */
    KS_UNRELATED,
    KS_KINSHIPS
} ks_kinship;

/* One of a fabric's yarns. */
typedef struct ks_own_yarn {
    float bending, stretching, set, weight, grip, posture; /* as shares of the material's */
    float softness;                                        /* of its shell, against the same */
    float core_reach, core_share, reach_of_kin[KS_KINSHIPS];
    double diameter, fill, hard_diameter;
} ks_own_yarn;

/* With several yarns, a stiffness, diameter or weight here is the greatest of theirs. What limits
 * a step, such as the length scale and the core's reach, is the least. */
typedef struct ks_material {
    ks_model_settings model;
    double diameter, core_diameter, linear_density;
    double length_scale; /* the core, or what it would be for the shortest loop to be snug */
    double force_scale;  /* bending / length_scale^2, raised under a load */

    double stretching, bending, set;
    double take_down;     /* the machine's, and what the state of relaxation has left */
    double least_bed_gap; /* in stitch lengths; it slants a rest shape, and adds no yarn */
    double yield_strain;  /* beyond it the tension stays level; only a poor start gets there */

    /* Contact begins when two centre lines are a reach apart. Where the yarn fills its loops, each
     * stitch has a shell of its own size, and a pair's reach is a multiple of the lesser shell. */
    double fill;                       /* shell over stitch length; 0 if all shells are alike */
    float reach_of_kin[KS_KINSHIPS];   /* those multiples */
    double reach;                      /* the greatest */
    double contact_stiffness;          /* of a shell that large, for a unit length of each strand */
    double core_reach, core_stiffness; /* a second, hard law inside a soft shell; else 0 */
    double core_share;                 /* of its shell, under which no core's reach falls */
    double hard_diameter;              /* at which the tightest loops' strands meet that law */
    double clearance, barrier_stiffness; /* centre lines nearer than that meet a barrier */
    double contact_damping, friction, sticking_speed;
    double slowest_frequency; /* of the whole fabric, roughly, in rad/s */
    double damping;           /* by default, critical for that */

    double grip_stiffness, posture_stiffness, tie_stiffness, pin_stiffness;
    double support_stiffness; /* for a unit length of yarn */

    bool mixed; /* its yarns differ, so the kernels must look each segment's up */
    uint8_t yarn_of_zone[KS_MAX_ZONES];
    ks_own_yarn yarns[KS_MAX_YARNS]; /* one that no zone uses is a copy of one that is used */

    int quadrature_count;
    float quadrature_weight[KS_MAX_QUADRATURE];
    ks_wide velocity[KS_MAX_QUADRATURE][3], acceleration[KS_MAX_QUADRATURE][3];

    /* A segment's spheres go in groups of eight, and the last sphere fills any spare places. */
    ks_sphere spheres[KS_MAX_SPHERE_GROUPS * KS_LANES];
    uint64_t sphere_pairs[KS_MAX_SPHERE_GROUPS][KS_MAX_SPHERE_GROUPS]; /* that are not spare */
    float inverse_reach;
    float box[4][3]; /* the centre and half-axes of the spheres' oriented box */
} ks_material;

/* `load` is the most tension that weight, pins or a test will put in one strand, or 0. */
ks_material ks_material_of(const ks_settings *settings, const ks_chart *chart, double load);

/* How close the strands of such a stitch come before they meet a hard core. */
double ks_hard_diameter(const ks_yarn_settings *yarn, double stitch_length);

/* For another chart of the same case, such as a motif. */
void ks_thread_zones(ks_material *material, const ks_chart *chart);

static inline const ks_own_yarn *ks_yarn_of_zone(const ks_material *material, int zone) {
    return &material->yarns[material->yarn_of_zone[zone]];
}

static inline double ks_shell_of(const ks_material *material, const ks_own_yarn *own,
                                 double stitch_length) {
    return own->fill > 0     ? own->fill * stitch_length
           : material->mixed ? own->diameter
                             : material->reach;
}

/* The yarn.nesting at which cores touch, so that more makes no difference. */
double ks_fullest_nesting(ks_relaxation relaxation, double fill);

#endif
