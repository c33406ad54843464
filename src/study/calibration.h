/* The parts of a calibration: its plan, its parameters, its swatches as simulated, and its report.
 */
#ifndef KS_STUDY_CALIBRATION_H
#define KS_STUDY_CALIBRATION_H

#include "base/units.h"
#include "case/case.h"
#include "export/export.h"
#include "input/table/swatches.h"
#include "knitsim/calibrate.h"
#include "solve/least_squares.h"
#include "start/motif.h"
#include "study/trials.h"

typedef enum ks_parameter_id {
    KS_FIT_NESTING,
    KS_FIT_FILL,
    KS_FIT_DIAMETER,
    KS_FIT_CORE_DIAMETER,
    KS_FIT_FIRMNESS,
    KS_FIT_SET,
    KS_FIT_BENDING,
    KS_FIT_BED_GAP,
    KS_FIT_TAKE_DOWN,
    KS_FIT_GAP,
    KS_FIT_STITCH_LENGTH,
    KS_PARAMETER_KINDS
} ks_parameter_id;

typedef struct ks_parameter_kind {
    ks_parameter_id id;
    const char *name;
    const char *section; /* of the case; NULL for the stitch length */
    size_t offset;       /* in ks_settings */
    ks_dimension dimension;
} ks_parameter_kind;

/* The fit's unknown is 0 at `start`. It is the logarithm of the value's ratio to that or, where the
 * value may be 0, their difference in `unit`s. */
typedef struct ks_parameter {
    const ks_parameter_kind *kind;
    double start, unit;
    double low, high;

    double value;
    double uncertainty; /* in the fit's unknown */
    bool determined, at_limit;
} ks_parameter;

/* As ks_swatch.measured. */
typedef double ks_swatch_figures[KS_SWATCH_MEASURES];

/* What a swatch's chart or program is like, at the case's own stitch lengths. It is found once, as
 * laying a program's loops out takes far longer than a trial. */
typedef struct ks_swatch_design {
    const char *path;
    bool is_program, has_loops; /* as chart.loops */
    double stitch_length;       /* as ks_case_stitch_length gives it */
    ks_cell_range cells;        /* that are measured, if it is run whole */
    ks_motif motif;             /* at their middle, whose repeat stands for them */
    double mean_loop;
    uint64_t physics; /* a hash of its case's */
} ks_swatch_design;

enum { KS_MOST_HELD_KEYS = 8 };

typedef struct ks_calibration {
    ks_team *team;
    const ks_calibration_options *options;
    ks_trials *trials;
    ks_swatch swatches[KS_MOST_SWATCHES];
    ks_swatch_design designs[KS_MOST_SWATCHES];
    ks_parameter parameters[KS_MOST_UNKNOWNS];
    int swatch_count, parameter_count;
    ks_unused_list unused;

    /* What the case says. */
    ks_settings settings; /* of the first swatch, before the fit */
    bool has_count, has_lengths;
    double case_stitch_length; /* the one that `stitch_length` stands for; 0 if no row uses it */
    double shortest, longest;  /* that the yarn can take in its place */
    double count; /* of the rows that give none; 0 unless the yarn is scaled to counts */
    const char *held[KS_MOST_HELD_KEYS]; /* overrides that keep it one yarn throughout */
    int held_count;

    bool length_was_a_guess;
    int added_count; /* of the last parameters, because the default ones were not enough */

    ks_swatch_figures simulated[KS_MOST_SWATCHES]; /* at the parameters' values */
    double error;                                  /* relative, as a root mean square */
    int round;             /* of the whole-chart runs that gave them, or 0 */
    double size_errors[2]; /* standard errors of a predicted width and length; 0 if not known */
    ks_pool pool;
} ks_calibration;

static inline bool ks_is_compressible(const ks_calibration *c) {
    return c->settings.yarn.fill > 0;
}

static inline const ks_swatch_design *ks_design_of(const ks_calibration *c,
                                                   const ks_swatch *swatch) {
    return &c->designs[swatch - c->swatches];
}

/* A program has no repeat, so even its gauge is taken from a run. */
static inline bool ks_is_run_whole(const ks_calibration *c, const ks_swatch *swatch) {
    return !ks_swatch_is_endless(swatch) || ks_design_of(c, swatch)->is_program;
}

/* Whether a motif, which knows no transfer, second yarn or second layer, stands for any swatch. */
static inline bool ks_has_rough_repeats(const ks_calibration *c) {
    bool any = false;
    for (int i = 0; i < c->swatch_count; i++) {
        any = any || (c->designs[i].has_loops && ks_is_run_whole(c, &c->swatches[i]));
    }
    return any;
}

/* calibration_parameters.c */

/* Those of the options. */
bool ks_parameters_name(ks_calibration *c, ks_error *error);
void ks_parameter_add(ks_calibration *c, ks_parameter_id id);

/* Its place in `parameters`, or -1. */
int ks_parameter_place(const ks_calibration *c, ks_parameter_id id);

/* Gives each its start and its range. */
void ks_parameters_start(ks_calibration *c, double stitch_length);
double ks_parameter_value(const ks_parameter *parameter, double unknown);
double ks_parameter_unknown(const ks_parameter *parameter, double value);

/* calibration_case.c. Nothing here is collective. `values` has one for each parameter. */

/* Fills in what the case says. It opens every swatch's case, so that a fault in the last is not
 * found minutes from now. */
bool ks_calibration_survey(ks_calibration *c, ks_error *error);

/* The case of one of `swatches`, once they are surveyed; with no `values`, at its own. After a
 * failure there is nothing to release. */
bool ks_swatch_load(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                    bool unknitted, ks_case *loaded, ks_error *error);

/* Every zone that such a case declares, in its pool. Those that its chart lacks keep their
 * proportion to the others. */
bool ks_swatch_all_zones(ks_case *loaded, ks_chart *all, ks_error *error);

/* Puts the swatch's place in the table before the message, and returns false. */
bool ks_swatch_blame(const ks_calibration *c, const ks_swatch *swatch, ks_error *error);

/* calibration_inputs.c */

bool ks_calibration_check_options(const ks_calibration_options *options, ks_error *error);

/* Collective. Opens the trials of a calibration that has been surveyed, for at most `rounds`. */
bool ks_calibration_open_trials(const ks_calibration *c, int rounds, ks_error *error);

/* calibration_plan.c */

/* Collective. Chooses the parameters, unless the options name them, and starts them. */
bool ks_calibration_plan(ks_calibration *c, ks_error *error);

int ks_measurement_count(const ks_calibration *c);

/* calibration_swatches.c */

bool ks_survey_design(const ks_swatch *swatch, const ks_case *loaded, ks_swatch_design *design,
                      ks_error *error);

/* Where a swatch is run whole, within the calibration's folder. */
enum { KS_ROUND_FOLDER_SIZE = 40 };
void ks_round_folder(char folder[KS_ROUND_FOLDER_SIZE], int round, int swatch);

/* Collective. Every swatch as an endless repeat. */
bool ks_simulate_repeats(const ks_calibration *c, const double *values, ks_swatch_figures *sizes,
                         ks_error *error);

/* Collective. Replaces the size of each swatch that is run whole by that of its run. */
bool ks_simulate_charts(const ks_calibration *c, const double *values, int round,
                        ks_swatch_figures *sizes, ks_error *error);

/* calibration_record.c */

/* Sets `size_errors`, once `error` is that of this fit. */
void ks_find_size_errors(ks_calibration *c, const ks_least_squares *problem, const ks_fit *fit);

/* Puts them in the yarn of the case that holds the result, in place of any earlier record. */
void ks_record_calibration(const ks_calibration *c, ks_settings *fitted);

/* calibration_report.c and calibration_warnings.c. On one rank. */
bool ks_calibration_report(const ks_calibration *c, ks_error *error);
void ks_warn_of_fit(const ks_calibration *c, FILE *log);

#endif
