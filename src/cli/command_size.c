#include <stdlib.h>
#include <string.h>

#include "base/atomic_file.h"
#include "case/error_bar.h"
#include "cli/cli.h"

static bool read_request(const cli_call *call, ks_size_request *request, ks_error *error) {
    static const char *const words[] = {
        [KS_VARY_COUNTS] = "counts", [KS_VARY_LENGTHS] = "lengths", [KS_VARY_BOTH] = "both"};
    *request = (ks_size_request){.widths = cli_text(call, "--widths"),
                                 .sections = cli_text(call, "--sections"),
                                 .piece = cli_text(call, "--piece"),
                                 .size = cli_text(call, "--size")};
    const char *vary = cli_text(call, "--vary");
    while (vary != NULL && strcmp(vary, words[request->vary]) != 0) {
        if (request->vary++ == KS_VARY_BOTH) {
            return ks_fail(error, KS_BAD_INPUT, "--vary %.60s: write counts, lengths or both",
                           vary);
        }
    }
    int loops = -1;
    if (!cli_integer(call, "--fashioning", 0, KS_MOST_FASHIONED_LOOPS, &loops, error)) {
        return false;
    }
    request->fashioning = loops < 0 ? 0 : loops > 0 ? loops : KS_UNFASHIONED;
    return cli_quantity(call, "--width", KS_LENGTH, &request->width, error) &&
           cli_quantity(call, "--length", KS_LENGTH, &request->length, error);
}

/* The answer is gathered piece by piece, and printed only if the search comes to its end. */
typedef struct answer {
    const ks_case *the_case;
    const char *folder;
    bool as_json, is_set;
    ks_json json; /* its stream takes the text too */
} answer;

static void add_fields(ks_json *json, const ks_case *the_case, const ks_size_outcome *found) {
    ks_json_integer(json, "wales", found->wales);
    ks_json_integer(json, "courses", found->courses);
    ks_json_begin_array(json, "zones");
    for (int zone = 0; zone < ks_case_zone_count(the_case); zone++) {
        if (found->stitch_lengths[zone] > 0) {
            ks_json_begin_object(json, NULL);
            ks_json_string(json, "name", ks_case_zone_name(the_case, zone));
            ks_json_number(json, "length_mm", found->stitch_lengths[zone]);
            ks_json_end_object(json);
        }
    }
    ks_json_end_array(json);
    ks_json_number(json, "width_mm", found->width);
    ks_json_number(json, "length_mm", found->length);
    ks_json_number(json, "width_error_mm", found->width_error);
    ks_json_number(json, "length_error_mm", found->length_error);
    ks_json_integer(json, "runs", found->runs);
    ks_json_string(json, "relaxation", found->relaxation);
    ks_json_number(json, "body_width_mm", found->body_width);
    ks_json_number(json, "yarn_length_mm", found->yarn_length);
    ks_json_number(json, "grams", found->grams);
    ks_error_bar_write(json, the_case);
}

static void add_json(answer *a, const ks_sized_piece *piece) {
    if (a->is_set && a->json.depth == 0) {
        ks_json_begin_object(&a->json, NULL);
        ks_json_begin_array(&a->json, "pieces");
    }
    ks_json_begin_object(&a->json, NULL);
    if (a->is_set) {
        ks_json_string(&a->json, "piece", piece->piece);
        ks_json_string(&a->json, "size", piece->size);
        ks_json_string(&a->json, "folder", piece->subfolder);
    }
    add_fields(&a->json, a->the_case, piece->outcome);
    ks_json_end_object(&a->json);
}

static void add_schedule(const answer *a, const ks_size_outcome *found) {
    char path[KS_PATH_SIZE];
    ks_error ignored;
    FILE *file =
        ks_path_join(path, a->folder, KS_SCHEDULE_FILE, &ignored) ? fopen(path, "r") : NULL;
    for (int byte; file != NULL && (byte = getc(file)) != EOF;) {
        (void)putc(byte, a->json.stream);
    }
    if (file != NULL) {
        (void)fclose(file);
    }
    (void)fprintf(a->json.stream,
                  "The design is %+.1f mm off in width and %+.1f mm in length (relaxation: %s)\n"
                  "Its " KS_SCHEDULE_FILE
                  ", program.k, chart.png, case.yaml and results are in %s\n",
                  found->width_error, found->length_error, found->relaxation, a->folder);
}

static void add_line(const answer *a, const ks_sized_piece *piece) {
    const ks_size_outcome *found = piece->outcome;
    const ks_error_bar bar = ks_case_error_bar(a->the_case);
    (void)fprintf(
        a->json.stream, "%s: %d wales x %d courses, %.0f +/- %.0f mm x %.0f +/- %.0f mm, %.0f g\n",
        piece->subfolder, found->wales, found->courses, found->body_width,
        found->body_width * bar.width, found->length, found->length * bar.length, found->grams);
}

static void add_piece(void *context, const ks_sized_piece *piece) {
    answer *a = context;
    a->is_set = *piece->subfolder != '\0';
    if (a->as_json) {
        add_json(a, piece);
    } else if (a->is_set) {
        add_line(a, piece);
    } else {
        add_schedule(a, piece->outcome);
    }
}

static void close_set(answer *a, const ks_size_outcome *last) {
    if (a->as_json) {
        ks_json_end_array(&a->json);
        ks_json_end_object(&a->json);
    } else {
        (void)fprintf(a->json.stream,
                      "%s\nEach has a folder in %s with its " KS_SCHEDULE_FILE
                      " and program.k, and sizes.csv lists them (relaxation: %s)\n",
                      ks_error_bar_in_words(a->the_case).text, a->folder, last->relaxation);
    }
}

static bool find_and_print(const cli_call *call, const ks_case *the_case, ks_size_request *request,
                           const ks_run_options *options, ks_error *error) {
    char *text = NULL;
    size_t size = 0;
    answer a = {the_case, options->folder, cli_flag(call, "--json"),
                .json.stream = open_memstream(&text, &size)};
    if (a.json.stream != NULL && call->team.rank == 0) {
        request->on_piece = add_piece;
        request->context = &a;
    }
    ks_size_outcome found;
    const bool ok = ks_find_size(call->comm, the_case, request, options, &found, error) == KS_OK;
    if (found.written && a.is_set) {
        close_set(&a, &found);
    }
    if (a.json.stream != NULL && fclose(a.json.stream) == 0 && found.written) {
        (void)fwrite(text, 1, size, stdout);
    }
    free(text);
    return ok;
}

static bool run(cli_call *call, ks_error *error) {
    ks_size_request request;
    ks_run_options options;
    ks_case *the_case = NULL;
    bool ok = read_request(call, &request, error) && cli_run_options(call, &options, error) &&
              cli_open_case(call, &the_case, error) &&
              find_and_print(call, the_case, &request, &options, error);
    ks_case_close(the_case);
    return ok;
}

const cli_command cli_command_size = {
    .name = "size",
    .operands = "CASE",
    .summary = "Design a piece or a graded set for a wanted size",
    .description =
        "It confirms its answer by a full run, whose folder then holds the schedule, the\n"
        "machine program, the chart and the case. It stops and resumes as `run` does.",
    .options = {CLI_OUTPUT("DIR", "the folder for the design and its run"),
                {.name = "--width", .value = "LENGTH", .help = "of the body, such as 400mm"},
                {.name = "--length", .value = "LENGTH", .help = "from cast-on to cast-off"},
                {.name = "--widths",
                 .value = "CSV",
                 .help = "a table with the columns height_mm and width_mm"},
                {.name = "--sections",
                 .value = "CSV",
                 .help = "a measurement table: the sections of each piece and size"},
                {.name = "--piece", .value = "NAME", .help = "design only this piece of the table"},
                {.name = "--size", .value = "NAME", .help = "design only this size of the table"},
                {.name = "--fashioning",
                 .value = "LOOPS",
                 .help = "moved together at a shaped edge: 3 by default, and 0 for no transfers"},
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
