/* A case's values, in mm, N, s and tonne. Where a comment says "or auto", 0 stands for the word
 * `auto`, and the model derives the value. docs/case.md describes each key. */
#ifndef KS_INPUT_CASE_SETTINGS_H
#define KS_INPUT_CASE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "input/case/drape_settings.h"
#include "input/case/keys.h"
#include "input/knitout/knitout.h"
#include "solve/integrator.h"

enum { KS_IMAGE_NAME_SIZE = 4096 };

typedef enum ks_colourwork { KS_NO_COLOURWORK, KS_STRANDED, KS_INTARSIA } ks_colourwork;

typedef struct ks_chart_settings {
    char image[KS_IMAGE_NAME_SIZE]; /* as written */
    int size[2];                    /* wales and courses */
    double cell[2];                 /* a stitch's width and height in pixels */
    int crop[4];                    /* left, top, width and height in pixels; or zeros */
    bool mirror;
    ks_colourwork colourwork;
} ks_chart_settings;

typedef struct ks_numbered_length {
    char number[KS_ITEM_NAME_SIZE];
    double length;
} ks_numbered_length;

typedef struct ks_threading {
    char carrier[KS_ITEM_NAME_SIZE], yarn[KS_ITEM_NAME_SIZE];
} ks_threading;

typedef struct ks_program_settings {
    char file[KS_IMAGE_NAME_SIZE]; /* as written */
    double length;                 /* of a loop whose stitch number has none; or 0 */
    int length_count, carrier_count;
    ks_numbered_length lengths[KS_MAX_STITCH_NUMBERS];
    ks_threading carriers[KS_MAX_CARRIERS];
} ks_program_settings;

/* What the fabric has been through since it was knitted. */
typedef enum ks_relaxation { KS_WET_RELAXED, KS_DRY_RELAXED, KS_FULLY_RELAXED } ks_relaxation;

/* As the case spells it. */
const char *ks_relaxation_name(ks_relaxation relaxation);

enum { KS_FINGERPRINT_SIZE = 16, KS_MOST_ERROR = 1 };

/* What `calibrate` leaves with a yarn, for its error bar. */
typedef struct ks_calibration_record {
    double width_error,
        length_error; /* standard errors, as shares; 0 if no swatch gave that size */
    ks_relaxation state;
    double stitch_lengths[2]; /* the least and greatest that a hard yarn was fitted at; or 0 */
    char fingerprint[KS_FINGERPRINT_SIZE];
} ks_calibration_record;

typedef enum ks_yarn_preset { KS_NO_PRESET, KS_ACRYLIC, KS_COTTON, KS_WOOL } ks_yarn_preset;

typedef struct ks_yarn_settings {
    ks_yarn_preset preset;
    double count; /* linear density of one end */
    int ends;
    double diameter;
    double core_diameter;   /* of the hard core; the diameter itself for an incompressible yarn */
    double firmness;        /* of the soft shell round it, dimensionless */
    double fill;            /* the shell's reach in stitch lengths; or 0, if it is the diameter */
    double nesting;         /* added to that of the state of relaxation; default 0 */
    double reference_count; /* for which the case gives diameters and moduli; 0 once it is read */
    double linear_density;  /* from yarn.count and yarn.ends, or from the diameter */
    double bending;         /* B, N mm^2 */
    double stretching;      /* K, N; or auto */
    double friction;        /* Coulomb coefficient; default 0 */
    double set;             /* share of the loop's curvature that is at rest, 0 to 0.8 */
    char colour[16];        /* #rrggbb, for pictures; or empty, and each zone keeps its own */
    bool first_release;     /* no key: derive what the case leaves out as release 0.1 did */
    bool has_calibration;
    ks_calibration_record calibration;
} ks_yarn_settings;

enum { KS_MAX_YARNS = 32 }; /* with `yarn` itself */

typedef struct ks_named_yarn {
    char name[KS_ITEM_NAME_SIZE];
    ks_yarn_settings yarn;
} ks_named_yarn;

typedef enum ks_basis { KS_B_SPLINE, KS_CATMULL_ROM } ks_basis;
typedef enum ks_contact_law { KS_SMOOTH_CONTACT, KS_SPHERE_CONTACT } ks_contact_law;
typedef enum ks_stretch_law { KS_STRETCH_LENGTH, KS_STRETCH_SPEED } ks_stretch_law;

typedef enum ks_bind_off { KS_CHAIN_BIND_OFF, KS_LOOSE_BIND_OFF, KS_HELD_BIND_OFF } ks_bind_off;

enum { KS_SOFT_SPHERES = 5 }; /* to a segment, by default, for a yarn that fills its loops */

typedef struct ks_model_settings {
    ks_basis basis;
    int segments;             /* a loop, 6 to 64; default 12 */
    int spheres;              /* a segment, 2 to 32; default 8 */
    ks_contact_law contact;   /* smooth | spheres */
    ks_stretch_law stretch;   /* length | speed */
    double contact_stiffness; /* lambda of one pair of `spheres`, N/mm; or auto */
    double contact_damping;   /* mu of one pair of spheres, N s/mm; default 0 */
    double damping;           /* per length of yarn, N s/mm^2; or auto */
    double grip;              /* multiplies the default stiffness; default 1; 0 lets yarn slide */
    double gap;               /* between the plates of `flat`; or auto */
    double gap_scale;         /* multiplies the gap; default 1 */
    double bed_gap;           /* machine.bed_gap: yarn between a knit and a purl; default 0 */
    double take_down;         /* machine.take_down: the strain at which yarn is set; default 0 */
    double transfer_stretch;  /* machine.transfer_stretch: in stitch lengths; default 0 */
    ks_bind_off bind_off;     /* machine.bind_off */
} ks_model_settings;

typedef enum ks_support { KS_FLAT, KS_TABLE, KS_FREE, KS_HANGING } ks_support;

enum { KS_LEFT_EDGE = 1, KS_RIGHT_EDGE = 2, KS_BOTTOM_EDGE = 4, KS_TOP_EDGE = 8 };

typedef struct ks_pin_settings {
    int edges;            /* a list of left, right, bottom, top; default none, but top if hanging */
    double width, length; /* the size the edges are pinned out to; or auto (as relaxed) */
} ks_pin_settings;

typedef enum ks_method { KS_MINIMIZE, KS_DYNAMIC } ks_method;
typedef enum ks_stop_rule { KS_STOP_SETTLED, KS_STOP_ENERGY_RATIO } ks_stop_rule;
typedef enum ks_start { KS_START_RELAXED, KS_START_UNIFORM } ks_start;

typedef struct ks_solver_settings {
    ks_method method;
    ks_integrator integrator;
    double time_step;      /* or auto */
    double step_tolerance; /* of rk4's error a step, as a share of the length scale; default 1e-4 */
    ks_stop_rule stop;     /* settled | energy-ratio */
    ks_start start;        /* default relaxed for minimize, uniform for dynamic */
    double start_length;   /* of every loop in the uniform start; or auto */
    double tolerance_scale; /* default 1 */
    int64_t max_iterations; /* default 20000 for minimize, 2000000 for dynamic */
} ks_solver_settings;

/* One of the two is set; or neither, for `never` (output: only the first and last frame). */
typedef struct ks_interval {
    int64_t iterations;
    double seconds; /* of the wall clock */
} ks_interval;

/* Of the frames between the first and the last. */
typedef enum ks_detail { KS_AUTOMATIC_DETAIL, KS_FULL_DETAIL, KS_LIGHT_DETAIL } ks_detail;

typedef struct ks_settings {
    bool has_chart, has_program, has_yarn, has_drape;
    ks_chart_settings chart;
    ks_program_settings program;
    ks_yarn_settings yarn;
    int further_yarn_count;
    ks_named_yarn further_yarns[KS_MAX_YARNS - 1];
    ks_model_settings model;
    ks_relaxation relaxation;
    ks_support support; /* flat | table | free | hanging; default flat, but free for a tube */
    bool tube;          /* chart.tube: knitted in the round */
    ks_pin_settings pins;
    ks_solver_settings solver;
    ks_drape_settings drape;
    int block;                    /* parallel.block: stitches along a side, 2, 4 ... 64; or auto */
    ks_interval checkpoint_every; /* default 10 min */
    ks_interval output_every;     /* `auto` (both -1) by default: frames ever further apart */
    ks_detail output_detail;
} ks_settings;

/* Yarn 0 is `yarn`, and those of `yarns` follow. Returns -1 for a name that the case lacks. */
int ks_find_yarn(const ks_settings *settings, const char *name);

static inline const ks_yarn_settings *ks_yarn_numbered(const ks_settings *settings, int yarn) {
    return yarn == 0 ? &settings->yarn : &settings->further_yarns[yarn - 1].yarn;
}

static inline const char *ks_yarn_name(const ks_settings *settings, int yarn) {
    return yarn == 0 ? "yarn" : settings->further_yarns[yarn - 1].name;
}

/* `yarn` or `yarns.NAME`, as messages and --set spell it. */
typedef struct ks_yarn_path {
    char text[KS_ITEM_NAME_SIZE + sizeof "yarns."];
} ks_yarn_path;

ks_yarn_path ks_yarn_path_of(const ks_settings *settings, int yarn);

typedef struct ks_fingerprint {
    char text[KS_FINGERPRINT_SIZE];
} ks_fingerprint;

/* Of the fibre, and of the values that decide a plain fabric's size at a given stitch length. */
ks_fingerprint ks_yarn_fingerprint(const ks_settings *settings, const ks_yarn_settings *yarn);

/* As 0xrrggbb; or `otherwise`, if the case gives it none. */
uint32_t ks_colour_of_yarn(const ks_yarn_settings *yarn, uint32_t otherwise);

#endif
