/* Two errors add as squares: that of the calibration, which its yarn carries, and the scatter of
 * real fabrics about a calibrated yarn's predictions. The build takes KNITSIM_SCATTER and
 * KNITSIM_UNCALIBRATED from postproc/knitsim_post/error_bar.yaml, which the report reads too. */
#include "case/error_bar.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "case/case.h"

/* Standard errors, either way, that hold nine in ten. */
static const double NINE_IN_TEN = 1.645;

/* A hard yarn's size does not follow its stitch length, so its fit holds within this factor. */
static const double HARD_YARN_REACH = 1.1;

typedef struct verdict {
    ks_error_bar bar;
    char remark[KS_MESSAGE_SIZE / 2]; /* on the yarn that is least known */
} verdict;

static bool is_used(const ks_case *the_case, int yarn) {
    const ks_chart *chart = &the_case->chart;
    bool used = chart->zone_count == 0 && yarn == 0;
    for (int i = 0; i < chart->zone_count; i++) {
        const ks_zone *zone = &chart->zones[i];
        used = used || (zone->yarn == yarn && zone->type != KS_MISS && zone->type != KS_NONE);
    }
    return used;
}

/* Whether the yarn has a calibration for this case. If not, it appends why. */
static bool holds(const ks_case *the_case, const ks_yarn_settings *yarn, char *why, size_t size) {
    const ks_settings *settings = &the_case->settings;
    const ks_calibration_record *record = &yarn->calibration;
    const double *fitted = record->stitch_lengths;
    const double length = fitted[0] > 0 ? ks_case_stitch_length(the_case) : 0;
    if (!yarn->has_calibration) {
        ks_append(why, size, "the case records no calibration");
    } else if (record->state != settings->relaxation) {
        ks_append(why, size, "it was fitted for `relaxation: %s`, not `%s`",
                  ks_relaxation_name(record->state), ks_relaxation_name(settings->relaxation));
    } else if (strcmp(record->fingerprint, ks_yarn_fingerprint(settings, yarn).text) != 0) {
        ks_append(why, size, "its values or machine.take_down are not those that were fitted");
    } else if (length < fitted[0] / HARD_YARN_REACH || length > fitted[1] * HARD_YARN_REACH) {
        ks_append(why, size, "no swatch had a stitch length near %g mm", length);
    } else {
        return true;
    }
    return false;
}

/* To a tenth of a percent, as it is printed. A size with no standard error was never measured. */
static double bar_of(double standard_error) {
    return standard_error > 0
               ? round(1000 * hypot(KNITSIM_SCATTER, NINE_IN_TEN * standard_error)) / 1000
               : KNITSIM_UNCALIBRATED;
}

static verdict judge_yarn(const ks_case *the_case, int number) {
    const ks_yarn_settings *yarn = ks_yarn_numbered(&the_case->settings, number);
    char why[KS_MESSAGE_SIZE / 4] = "";
    const bool calibrated = holds(the_case, yarn, why, sizeof why);
    const ks_calibration_record record =
        calibrated ? yarn->calibration : (ks_calibration_record){0};
    verdict v = {.bar = {bar_of(record.width_error), bar_of(record.length_error), calibrated}};
    ks_append(v.remark, sizeof v.remark, "The yarn ");
    if (number > 0) {
        ks_append(v.remark, sizeof v.remark, "`%s` ", ks_yarn_name(&the_case->settings, number));
    }
    if (!calibrated) {
        ks_append(v.remark, sizeof v.remark,
                  "is uncalibrated: %s. Measure a swatch, and run `knitsim calibrate`", why);
    } else if (record.width_error == 0 || record.length_error == 0) {
        ks_append(v.remark, sizeof v.remark, "is calibrated, but no swatch gave its %s",
                  record.width_error == 0 ? "width" : "length");
    } else {
        ks_append(v.remark, sizeof v.remark, "is calibrated");
    }
    return v;
}

static bool is_less_known(ks_error_bar one, ks_error_bar other) {
    return one.calibrated != other.calibrated ? other.calibrated
                                              : one.width + one.length > other.width + other.length;
}

/* A fabric is known no better than its least known yarn. */
static verdict judge(const ks_case *the_case) {
    verdict all = {.bar.calibrated = true};
    for (int yarn = 0; yarn <= the_case->settings.further_yarn_count; yarn++) {
        if (is_used(the_case, yarn)) {
            const ks_error_bar before = all.bar;
            const verdict own = judge_yarn(the_case, yarn);
            all = is_less_known(own.bar, before) ? own : all;
            all.bar.width = fmax(before.width, own.bar.width);
            all.bar.length = fmax(before.length, own.bar.length);
        }
    }
    return all.bar.width > 0 ? all : judge_yarn(the_case, 0);
}

ks_error_bar ks_case_error_bar(const ks_case *the_case) {
    return judge(the_case).bar;
}

ks_error_bar_text ks_error_bar_in_words(const ks_case *the_case) {
    const verdict v = judge(the_case);
    ks_error_bar_text words = {""};
    ks_append(words.text, sizeof words.text,
              "Expect the real fabric within %.1f%% in width and %.1f%% in length, nine times in "
              "ten%s. %s.",
              100 * v.bar.width, 100 * v.bar.length,
              the_case->settings.yarn.fill > 0 ? "" : "; a hard yarn may be further off", v.remark);
    return words;
}

void ks_error_bar_write(ks_json *json, const ks_case *the_case) {
    const ks_error_bar bar = ks_case_error_bar(the_case);
    ks_json_begin_object(json, "error_bar");
    ks_json_number(json, "width", bar.width);
    ks_json_number(json, "length", bar.length);
    ks_json_boolean(json, "calibrated", bar.calibrated);
    ks_json_string(json, "note", ks_error_bar_in_words(the_case).text);
    ks_json_end_object(json);
}
