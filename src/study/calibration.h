/* The parts of a calibration: its parameters, its swatches as simulated, and its report. */
#ifndef KS_STUDY_CALIBRATION_H
#define KS_STUDY_CALIBRATION_H

#include "base/units.h"
#include "input/case.h"
#include "input/swatches.h"
#include "knitsim/calibrate.h"
#include "solve/least_squares.h"

typedef struct ks_parameter_kind {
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

typedef struct ks_calibration {
    ks_team *team;
    const ks_calibration_options *options;
    ks_swatch swatches[KS_MOST_SWATCHES];
    ks_parameter parameters[KS_MOST_UNKNOWNS];
    int swatch_count, parameter_count;
    double case_stitch_length; /* the one that `stitch_length` stands for */

    double simulated[KS_MOST_SWATCHES][2]; /* as ks_swatch.measured, at the parameters' values */
    double error;                          /* relative, as a root mean square */
    int round;                             /* of the whole-chart runs that gave them, or 0 */
    ks_pool pool;
} ks_calibration;

/* calibration_parameters.c */

bool ks_parameters_name(ks_calibration *c, ks_error *error);
void ks_parameter_start(ks_parameter *parameter, const ks_settings *settings, double stitch_length);
double ks_parameter_value(const ks_parameter *parameter, double unknown);
double ks_parameter_unknown(const ks_parameter *parameter, double value);

/* calibration_swatches.c. `values` has one for each parameter. */

/* The case of one swatch, for this process alone; with NULL values, as the user gave it. After a
 * failure there is nothing to release. */
bool ks_swatch_load(const ks_calibration *c, const ks_swatch *swatch, const double *values,
                    ks_case *loaded, ks_error *error);

/* Puts the swatch's place in the table before the message, and returns false. */
bool ks_swatch_blame(const ks_calibration *c, const ks_swatch *swatch, ks_error *error);

/* Collective. The size of every swatch as an endless repeat. */
bool ks_simulate_repeats(const ks_calibration *c, const double *values, double (*sizes)[2],
                         ks_error *error);

/* Collective. Replaces the size of each swatch that is not endless by that of its whole chart. */
bool ks_simulate_charts(const ks_calibration *c, const double *values, int round,
                        double (*sizes)[2], ks_error *error);

/* calibration_report.c. On one rank. */
bool ks_calibration_report(const ks_calibration *c, ks_error *error);

#endif
