/* How well a fit knows the sizes that it will predict: the calibration's part of their error bar.
 */
#include <math.h>
#include <string.h>

#include "study/calibration.h"

/* A fit to one swatch leaves no residual, yet it takes in all of that swatch's own error. So the
 * residuals are pooled with one swatch's worth of this scatter, which is about that of KnitDB's
 * fitted swatches. It is also the least, since swatches that agree may share an error. */
static const double USUAL_SCATTER = 0.05, USUAL_WEIGHT = 2;

/* Variances are in units of one measurement's. */
typedef struct tally {
    double variance;     /* of the fitted size, summed over the swatches that give it */
    double measurements; /* that those sizes rest on */
    int swatches;
} tally;

static bool has_fitted_length(const ks_calibration *c, const ks_swatch *swatch) {
    return swatch->stitch_length == 0 && ks_parameter_place(c, KS_FIT_STITCH_LENGTH) >= 0;
}

/* At a known stitch length the weight gives the area, and so one size gives the other. */
static void add_size(const ks_calibration *c, const ks_swatch *swatch, int axis,
                     const ks_least_squares *problem, const ks_fit *fit,
                     double slopes[KS_SWATCH_MEASURES][KS_MOST_UNKNOWNS], tally *sum) {
    const bool measured = swatch->measured[axis] > 0;
    if (!measured && (swatch->measured[1 - axis] == 0 || swatch->measured[KS_SWATCH_WEIGHT] == 0 ||
                      has_fitted_length(c, swatch))) {
        return;
    }
    double own[KS_MOST_UNKNOWNS] = {0};
    for (int i = 0; i < c->parameter_count; i++) {
        own[i] = measured ? slopes[axis][i] : -slopes[1 - axis][i] - slopes[KS_SWATCH_WEIGHT][i];
    }
    sum->variance += ks_fit_variance(problem, fit, own);
    sum->measurements += measured ? 1 : 2;
    sum->swatches++;
}

/* A new fabric is taken to depend on the parameters as the swatches do, on average. */
void ks_find_size_errors(ks_calibration *c, const ks_least_squares *problem, const ks_fit *fit) {
    tally sums[2] = {{0}};
    double spent = 0; /* the degrees of freedom that the fit took */
    int row = 0;
    for (const ks_swatch *swatch = c->swatches; swatch < c->swatches + c->swatch_count; swatch++) {
        double slopes[KS_SWATCH_MEASURES][KS_MOST_UNKNOWNS] = {{0}};
        for (int k = 0; k < KS_SWATCH_MEASURES; k++) {
            for (int i = 0; swatch->measured[k] > 0 && i < c->parameter_count; i++) {
                slopes[k][i] = fit->slopes[i][row];
            }
            row += swatch->measured[k] > 0;
            spent += ks_fit_variance(problem, fit, slopes[k]);
        }
        for (int axis = 0; axis < 2; axis++) {
            add_size(c, swatch, axis, problem, fit, slopes, &sums[axis]);
        }
    }
    const double usual = USUAL_SCATTER * USUAL_SCATTER, missed = c->error * c->error;
    const double scatter =
        fmax(usual, (USUAL_WEIGHT * usual + row * missed) / (USUAL_WEIGHT + row - spent));
    for (int axis = 0; axis < 2; axis++) {
        const tally *sum = &sums[axis];
        c->size_errors[axis] = 0;
        if (sum->swatches > 0) {
            /* A size that the parameters cannot move is known no better than its mean. And a fit
             * that misses its own swatches by more than usual will miss others so too. */
            const double share = fmax(sum->variance, sum->measurements / sum->swatches);
            c->size_errors[axis] = sqrt(scatter * share / sum->swatches + fmax(0, missed - usual));
        }
    }
}

static double as_written(double error) {
    return fmin(ceil(1000 * error) / 1000, KS_MOST_ERROR);
}

static double stitch_length_of(const ks_calibration *c, const ks_swatch *swatch) {
    const double own = ks_design_of(c, swatch)->stitch_length;
    if (has_fitted_length(c, swatch)) {
        return c->parameters[ks_parameter_place(c, KS_FIT_STITCH_LENGTH)].value *
               (own / c->case_stitch_length);
    }
    return swatch->stitch_length > 0 ? swatch->stitch_length : own;
}

void ks_record_calibration(const ks_calibration *c, ks_settings *fitted) {
    ks_calibration_record record = {.width_error = as_written(c->size_errors[KS_SWATCH_WIDTH]),
                                    .length_error = as_written(c->size_errors[KS_SWATCH_LENGTH]),
                                    .state = fitted->relaxation};
    memcpy(record.fingerprint, ks_yarn_fingerprint(fitted, &fitted->yarn).text,
           KS_FINGERPRINT_SIZE);
    for (int i = 0; !ks_is_compressible(c) && i < c->swatch_count; i++) {
        const double length = stitch_length_of(c, &c->swatches[i]);
        record.stitch_lengths[0] = i == 0 ? length : fmin(record.stitch_lengths[0], length);
        record.stitch_lengths[1] = fmax(record.stitch_lengths[1], length);
    }
    fitted->yarn.calibration = record;
    fitted->yarn.has_calibration = record.width_error > 0 || record.length_error > 0;
}
