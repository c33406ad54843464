#include "base/json.h"
#include "case/case.h"
#include "cli/cli.h"

static void print_json(const ks_gauge *gauge) {
    ks_json json = {.stream = stdout};
    ks_json_begin_object(&json, NULL);
    ks_json_number(&json, "wales_per_10cm", gauge->wales_per_10cm);
    ks_json_number(&json, "courses_per_10cm", gauge->courses_per_10cm);
    ks_json_number(&json, "thickness_mm", gauge->thickness);
    ks_json_number(&json, "grams_per_m2", gauge->grams_per_square_metre);
    ks_json_string(&json, "relaxation", gauge->relaxation);
    ks_json_end_object(&json);
}

static void print_text(const ks_gauge *gauge) {
    printf("wales_per_10cm    %.2f\n", gauge->wales_per_10cm);
    printf("courses_per_10cm  %.2f\n", gauge->courses_per_10cm);
    printf("thickness_mm      %.3f\n", gauge->thickness);
    printf("grams_per_m2      %.1f\n", gauge->grams_per_square_metre);
    cli_name_state(gauge->relaxation);
}

static bool run(cli_call *call, ks_error *error) {
    const char *overrides[CLI_MAX_ARGUMENTS + 1];
    (void)cli_texts(call, "--set", overrides);
    ks_team team = ks_team_alone();
    ks_case repeat; /* by itself it need not be a fabric that can be knitted */
    if (!ks_case_load_unknitted(&team, call->operands[0], overrides, &repeat, error)) {
        return false;
    }
    cli_warn(repeat.warning);
    ks_gauge gauge;
    const bool ok = ks_find_gauge(&repeat, &gauge, error) == KS_OK;
    if (ok) {
        (cli_flag(call, "--json") ? print_json : print_text)(&gauge);
    }
    ks_case_release(&repeat);
    return ok;
}

const cli_command cli_command_gauge = {
    .name = "gauge",
    .operands = "CASE",
    .summary = "Relax the chart as an endless repeat, for its gauge, thickness and weight",
    .description = "The repeat has no edges, and is free to find its own size. One with moves or\n"
                   "several yarns is measured in the middle of a swatch instead.",
    .options = {CLI_JSON, CLI_SET},
    .run = run,
};
