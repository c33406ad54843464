/* What a calibration left out, and what its result should not be trusted for. */
#include <math.h>
#include <string.h>

#include "study/calibration.h"

/* Beyond this error the input is more likely at fault than the model. A compressible yarn should
 * come much nearer to one swatch. */
static const double POOR_FIT = 0.15, POOR_FIT_OF_ONE = 0.05;

/* Between a weight and the one that gauge, count and stitch length imply. */
static const double WEIGHT_SCATTER = 0.08;

/* A weight is the yarn in a stitch times the stitches in an area, whatever the yarn is like. */
static void warn_of_weight(const ks_calibration *c, int i, FILE *log) {
    const ks_swatch *swatch = &c->swatches[i];
    double ratio = 1;
    for (int k = 0; k < KS_SWATCH_MEASURES; k++) {
        ratio *= swatch->measured[k] / c->simulated[i][k];
    }
    if (ks_swatch_is_endless(swatch) && ratio > 0 && fabs(ratio - 1) > WEIGHT_SCATTER) {
        (void)fprintf(log,
                      "warning: %s:%d: its gauge, count and stitch length make a fabric of %.0f "
                      "g/m^2, not %.0f. Check all four, or leave the stitch length to be found\n",
                      c->options->swatches, swatch->line,
                      swatch->measured[KS_SWATCH_WEIGHT] / ratio,
                      swatch->measured[KS_SWATCH_WEIGHT]);
    }
}

static void warn_of_parameter(const ks_calibration *c, const ks_parameter *p, FILE *log) {
    ks_parameter_id id = p->kind->id;
    if (ks_is_compressible(c) && (id == KS_FIT_DIAMETER || id == KS_FIT_CORE_DIAMETER)) {
        (void)fprintf(log,
                      "warning: %s %s: the gauge of a compressible yarn does not depend on it, "
                      "until loops are so tight as to crush the core. Use --fit nesting,take_down, "
                      "or --set yarn.fill=0 for a hard yarn\n",
                      p->kind->name, p->determined ? "is a poor parameter" : "is not determined");
    } else if (!p->determined) {
        (void)fprintf(log,
                      "warning: %s is not determined by these swatches: other values fit about "
                      "as well. Measure other structures, or leave it out of --fit\n",
                      p->kind->name);
    } else if (p->at_limit) {
        (void)fprintf(log,
                      "warning: %s ended at the limit of its range. Check the measurements' "
                      "units, and %s\n",
                      p->kind->name,
                      !ks_is_compressible(c)       ? "the case's starting value"
                      : id == KS_FIT_STITCH_LENGTH ? "the yarn's count or diameter"
                                                   : "the stitch length");
    }
}

void ks_warn_of_fit(const ks_calibration *c, FILE *log) {
    if (c->length_was_a_guess) {
        (void)fprintf(log,
                      "warning: no nesting explains the swatches at the case's stitch length of %g "
                      "mm, so that was taken for a guess, and fitted: %g mm. If it is known, check "
                      "the table's units and charts, or use --fit nesting,take_down\n",
                      c->case_stitch_length,
                      c->parameters[ks_parameter_place(c, KS_FIT_STITCH_LENGTH)].value);
    }
    if (c->error > (ks_is_compressible(c) && c->swatch_count == 1 ? POOR_FIT_OF_ONE : POOR_FIT)) {
        (void)fprintf(
            log,
            "warning: the best fit still misses the swatches by %.0f%%. Check their units "
            "and stitch lengths, or add parameters to --fit\n",
            100 * c->error);
    }
    for (int i = 0; i < c->swatch_count; i++) {
        warn_of_weight(c, i, log);
    }
    if (c->added_count > 0) {
        (void)fputs(
            "warning: nesting and take_down alone cannot match this swatch, so the fit took in",
            log);
        for (int i = c->parameter_count - c->added_count; i < c->parameter_count; i++) {
            (void)fprintf(log, " %s,", c->parameters[i].kind->name);
        }
        (void)fputs(" which one swatch does not determine. Check another structure before you rely "
                    "on it. If the stitch length is a guess, leave it out of the case\n",
                    log);
        return;
    }
    if (c->options->parameters == NULL && c->parameter_count > 1 && ks_measurement_count(c) == 1) {
        (void)fputs("warning: one measurement cannot tell nesting from take_down, so the fabric's "
                    "shape is not determined. Add the wales, the courses or the weight, whichever "
                    "is missing\n",
                    log);
        return;
    }
    for (const ks_parameter *p = c->parameters; p < c->parameters + c->parameter_count; p++) {
        warn_of_parameter(c, p, log);
    }
}
