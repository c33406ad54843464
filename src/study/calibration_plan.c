/* What to fit, and from where. A gauge alone cannot tell a shorter stitch from one that nests more,
 * so the stitch length is either known or takes the place of nesting. */
#include <math.h>

#include "study/calibration.h"

/* A stitch length is a guess if it is this far beyond what any nesting explains, which takes in
 * the scatter of real jersey. The margin is wider where take-down or a border could account for
 * more. */
static const double GUESS_MARGIN = 0.12, WIDE_GUESS_MARGIN = 0.17;

/* A stitch length that is off by more than this factor is a poor start. */
static const double POOR_START = 1.15;

static int measures_of(const ks_swatch *swatch) {
    int count = 0;
    for (int i = 0; i < KS_SWATCH_MEASURES; i++) {
        count += swatch->measured[i] > 0;
    }
    return count;
}

int ks_measurement_count(const ks_calibration *c) {
    int count = 0;
    for (int i = 0; i < c->swatch_count; i++) {
        count += measures_of(&c->swatches[i]);
    }
    return count;
}

/* Of width, length and weight, how many are measured in any swatch. */
static int kinds_measured(const ks_calibration *c) {
    ks_swatch any = {0};
    for (int i = 0; i < KS_SWATCH_MEASURES * c->swatch_count; i++) {
        any.measured[i % KS_SWATCH_MEASURES] +=
            c->swatches[i / KS_SWATCH_MEASURES].measured[i % KS_SWATCH_MEASURES];
    }
    return measures_of(&any);
}

static double within_reach(const ks_calibration *c, double stitch_length) {
    return ks_clamp(stitch_length, c->shortest, c->longest);
}

/* The stitch length that the swatches call for, since size follows it and weight its inverse.
 * `nesting` is -1 or 1 for the ends of that range, or 0 for the case's. */
static bool estimate_length(const ks_calibration *c, int nesting, double *length, ks_error *error) {
    ks_calibration trial = *c;
    trial.parameter_count = 0;
    ks_parameter_add(&trial, KS_FIT_STITCH_LENGTH);
    if (nesting != 0) {
        ks_parameter_add(&trial, KS_FIT_NESTING);
    }
    /* With no length to go by, the middle of the yarn's range is an everyday stitch. */
    double tried =
        c->has_lengths ? within_reach(c, c->case_stitch_length) : sqrt(c->shortest * c->longest);
    ks_parameters_start(&trial, tried);
    const double values[] = {tried,
                             nesting < 0 ? trial.parameters[1].low : trial.parameters[1].high};
    if (!ks_simulate_repeats(&trial, values, trial.simulated, error)) {
        return false;
    }
    double sum = 0;
    int count = 0;
    for (int i = 0; i < c->swatch_count; i++) {
        for (int k = 0; c->swatches[i].stitch_length == 0 && k < KS_SWATCH_MEASURES; k++) {
            if (c->swatches[i].measured[k] > 0) {
                double ratio = log(c->swatches[i].measured[k] / trial.simulated[i][k]);
                sum += k == KS_SWATCH_WEIGHT ? -ratio : ratio;
                count++;
            }
        }
    }
    *length = tried * exp(sum / count);
    return true;
}

static double guess_margin(const ks_calibration *c) {
    for (const ks_swatch *swatch = c->swatches; swatch < c->swatches + c->swatch_count; swatch++) {
        if (!ks_swatch_is_endless(swatch) || swatch->measured[KS_SWATCH_WIDTH] == 0 ||
            swatch->measured[KS_SWATCH_LENGTH] == 0) {
            return WIDE_GUESS_MARGIN;
        }
    }
    return GUESS_MARGIN;
}

/* If no length that the yarn can take explains the swatches, their units are more likely wrong. */
static bool is_a_guess(const ks_calibration *c) {
    double given = c->case_stitch_length;
    double if_open, if_dense;
    ks_error ignored; /* the fit meets it again, if it matters */
    if (given == 0 || ks_has_rough_repeats(c) || !estimate_length(c, -1, &if_open, &ignored) ||
        !estimate_length(c, 1, &if_dense, &ignored)) {
        return false;
    }
    double margin = exp(guess_margin(c));
    double likely = sqrt(if_open * if_dense);
    return within_reach(c, likely) == likely &&
           (given < fmin(if_open, if_dense) / margin || given > fmax(if_open, if_dense) * margin);
}

static void choose_parameters(ks_calibration *c) {
    bool unknown = false, any_known = false;
    for (const ks_swatch *swatch = c->swatches; swatch < c->swatches + c->swatch_count; swatch++) {
        any_known = any_known || swatch->stitch_length > 0;
        unknown = unknown || (swatch->stitch_length == 0 && !c->has_lengths) ||
                  (swatch->length_is_blank && ks_is_compressible(c));
    }
    c->length_was_a_guess = !unknown && ks_is_compressible(c) && is_a_guess(c);
    unknown = unknown || c->length_was_a_guess;
    if (unknown) {
        ks_parameter_add(c, KS_FIT_STITCH_LENGTH);
    }
    /* Both gauges, the weight and the count give the stitch length by themselves. */
    bool fixes_area = !unknown || any_known || kinds_measured(c) == KS_SWATCH_MEASURES;
    if (fixes_area) {
        ks_parameter_add(c, ks_is_compressible(c) ? KS_FIT_NESTING : KS_FIT_DIAMETER);
    }
    if (unknown ? kinds_measured(c) > 1 : ks_is_compressible(c)) {
        ks_parameter_add(c, KS_FIT_TAKE_DOWN);
    }
}

static bool check_parameters(const ks_calibration *c, ks_error *error) {
    bool fits_length = ks_parameter_place(c, KS_FIT_STITCH_LENGTH) >= 0;
    if (c->options->repeats_only && ks_has_rough_repeats(c)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "--rounds 0: no repeat gives the size of a program, or of a chart with "
                       "moves or several yarns. Leave the option out");
    }
    if (fits_length && c->case_stitch_length == 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "--fit stitch_length: every row of %s gives its own. Leave an unknown one "
                       "empty",
                       c->options->swatches);
    }
    if (!fits_length && !c->has_lengths && c->case_stitch_length > 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s gives no stitch length. Add stitch_length to --fit, or give it in the "
                       "case or in %s",
                       c->options->case_path, c->options->swatches);
    }
    return ks_is_compressible(c) ||
           (ks_parameter_place(c, KS_FIT_NESTING) < 0 && ks_parameter_place(c, KS_FIT_FILL) < 0) ||
           ks_fail(error, KS_BAD_INPUT,
                   "--fit: the yarn of %s keeps its diameter, so it has no nesting or fill. Fit "
                   "diameter, or make it compressible with --set yarn.fill=0.1",
                   c->options->case_path);
}

static bool choose_first_length(const ks_calibration *c, double *length, ks_error *error) {
    *length = c->case_stitch_length > 0 ? c->case_stitch_length : c->swatches[0].stitch_length;
    if (ks_parameter_place(c, KS_FIT_STITCH_LENGTH) < 0 ||
        (c->has_lengths && (!ks_is_compressible(c) || ks_has_rough_repeats(c)))) {
        return true;
    }
    double estimate;
    if (!estimate_length(c, 0, &estimate, error)) {
        return false;
    }
    bool poor = !c->has_lengths || fabs(log(estimate / *length)) > log(POOR_START);
    *length = within_reach(c, poor ? estimate : *length);
    return true;
}

bool ks_calibration_plan(ks_calibration *c, ks_error *error) {
    if (c->options->parameters == NULL) {
        choose_parameters(c);
    }
    double length;
    if (!check_parameters(c, error) || !choose_first_length(c, &length, error)) {
        return false;
    }
    ks_parameters_start(c, length);
    return true;
}
