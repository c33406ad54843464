#include <string.h>

#include "base/json.h"
#include "cli/cli.h"

static bool read_request(const cli_call *call, ks_size_request *request, ks_error *error) {
    static const char *const words[] = {
        [KS_VARY_COUNTS] = "counts", [KS_VARY_LENGTHS] = "lengths", [KS_VARY_BOTH] = "both"};
    *request = (ks_size_request){.widths = cli_text(call, "--widths")};
    const char *vary = cli_text(call, "--vary");
    while (vary != NULL && strcmp(vary, words[request->vary]) != 0) {
        if (request->vary++ == KS_VARY_BOTH) {
            return ks_fail(error, KS_BAD_INPUT, "--vary %.60s: write counts, lengths or both",
                           vary);
        }
    }
    return cli_quantity(call, "--width", KS_LENGTH, &request->width, error) &&
           cli_quantity(call, "--length", KS_LENGTH, &request->length, error);
}

static void print_json(const ks_case *the_case, const ks_size_outcome *found) {
    ks_json json = {.stream = stdout};
    ks_json_begin_object(&json, NULL);
    ks_json_integer(&json, "wales", found->wales);
    ks_json_integer(&json, "courses", found->courses);
    ks_json_begin_array(&json, "zones");
    for (int zone = 0; zone < ks_case_zone_count(the_case); zone++) {
        if (found->stitch_lengths[zone] > 0) {
            ks_json_begin_object(&json, NULL);
            ks_json_string(&json, "name", ks_case_zone_name(the_case, zone));
            ks_json_number(&json, "length_mm", found->stitch_lengths[zone]);
            ks_json_end_object(&json);
        }
    }
    ks_json_end_array(&json);
    ks_json_number(&json, "width_mm", found->width);
    ks_json_number(&json, "length_mm", found->length);
    ks_json_number(&json, "width_error_mm", found->width_error);
    ks_json_number(&json, "length_error_mm", found->length_error);
    ks_json_integer(&json, "runs", found->runs);
    ks_json_string(&json, "relaxation", found->relaxation);
    ks_json_end_object(&json);
}

static void print_text(const ks_case *the_case, const ks_size_outcome *found, const char *folder) {
    printf("Knit %d wales x %d courses, with stitch lengths of\n", found->wales, found->courses);
    for (int zone = 0; zone < ks_case_zone_count(the_case); zone++) {
        if (found->stitch_lengths[zone] > 0) {
            printf("  %g mm in %s\n", found->stitch_lengths[zone],
                   ks_case_zone_name(the_case, zone));
        }
    }
    printf("It relaxes to %.1f x %.1f mm: %+.1f mm off in width and %+.1f mm in length "
           "(relaxation: %s)\n",
           found->width, found->length, found->width_error, found->length_error, found->relaxation);
    printf("Its case.yaml, chart.png and results are in %s\n", folder);
}

static bool run(cli_call *call, ks_error *error) {
    ks_size_request request;
    ks_run_options options;
    ks_size_outcome found = {0};
    ks_case *the_case = NULL;
    bool ok = read_request(call, &request, error) && cli_run_options(call, &options, error) &&
              cli_open_case(call, &the_case, error) &&
              ks_find_size(call->comm, the_case, &request, &options, &found, error) == KS_OK;
    if (found.written && call->team.rank == 0) {
        if (cli_flag(call, "--json")) {
            print_json(the_case, &found);
        } else {
            print_text(the_case, &found, options.folder);
        }
    }
    ks_case_close(the_case);
    return ok;
}

const cli_command cli_command_size = {
    .name = "size",
    .operands = "CASE",
    .summary = "Find the counts or the stitch lengths for a wanted size",
    .description =
        "It confirms its answer by a full run, whose folder then holds the new case and\n"
        "chart. Counts keep the chart's repeats whole. It stops and resumes as `run` does.",
    .options = {CLI_OUTPUT("DIR", "the folder for the new case, its chart and its run"),
                {.name = "--width", .value = "LENGTH", .help = "the greatest width, such as 400mm"},
                {.name = "--length", .value = "LENGTH", .help = "from cast-on to cast-off"},
                {.name = "--widths",
                 .value = "CSV",
                 .help = "a table with the columns height_mm and width_mm"},
                {.name = "--vary",
                 .value = "WHAT",
                 .help = "counts (the default), lengths (of each zone's stitches) or both"},
                CLI_RESUME_SEARCH,
                {.name = "--overwrite", .help = "replace a run that DIR already holds"},
                CLI_MAX_TIME,
                CLI_JSON,
                CLI_SET},
    .collective = true,
    .run = run,
};
