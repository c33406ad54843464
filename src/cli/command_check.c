#include <inttypes.h>
#include <math.h>

#include "base/json.h"
#include "case/error_bar.h"
#include "cli/cli.h"
#include "knitsim/drape.h"
#include "parallel/memory_limit.h"

enum { MOST_RANKS = 1 << 20 };

static void write_memory(ks_json *json, double bytes, double rank_bytes) {
    ks_json_integer(json, "memory_bytes", (int64_t)bytes);
    ks_json_integer(json, "rank_memory_bytes", (int64_t)rank_bytes);
}

static void write_run(ks_json *json, const ks_case *the_case, int ranks,
                      const ks_case_report *report) {
    ks_json_integer(json, "wales", ks_case_wales(the_case));
    ks_json_integer(json, "courses", ks_case_courses(the_case));
    ks_json_integer(json, "stitches", report->stitches);
    ks_json_number(json, "yarn_length_mm", report->yarn_length);
    ks_json_begin_array(json, "zones");
    for (int zone = 0; zone < ks_case_zone_count(the_case); zone++) {
        ks_json_begin_object(json, NULL);
        ks_json_string(json, "name", ks_case_zone_name(the_case, zone));
        ks_json_integer(json, "stitches", report->zone_stitches[zone]);
        ks_json_number(json, "yarn_length_mm", report->zone_yarn_length[zone]);
        ks_json_end_object(json);
    }
    ks_json_end_array(json);
    ks_json_integer(json, "ranks", ranks);
    ks_json_begin_object(json, "partition");
    ks_json_integer(json, "blocks", report->blocks);
    ks_json_integer(json, "block_wales", report->block_wales);
    ks_json_integer(json, "block_courses", report->block_courses);
    ks_json_integer(json, "least_stitches", report->least_rank_stitches);
    ks_json_integer(json, "most_stitches", report->most_rank_stitches);
    ks_json_integer(json, "idle_ranks", report->idle_ranks);
    ks_json_end_object(json);
    write_memory(json, report->memory_bytes, report->rank_memory_bytes);
    ks_json_integer(json, "disk_bytes", (int64_t)report->disk_bytes);
    ks_json_integer(json, "finished_disk_bytes", (int64_t)report->finished_disk_bytes);
    ks_json_number(json, "seconds", round(report->seconds * 10) / 10);
    ks_json_integer(json, "force_evaluations", report->force_evaluations);
    ks_json_integer(json, "suggested_ranks", report->suggested_ranks);
    ks_error_bar_write(json, the_case);
}

/* Plain cloth has no `report`. */
static void print_json(const ks_case *the_case, int ranks, const ks_case_report *report,
                       const ks_drape_report *drape) {
    ks_json json = {.stream = stdout};
    ks_json_begin_object(&json, NULL);
    if (report != NULL) {
        write_run(&json, the_case, ranks, report);
    } else {
        ks_json_integer(&json, "ranks", ranks);
        write_memory(&json, drape->memory_bytes, drape->rank_memory_bytes);
    }
    if (drape->particles > 0) {
        ks_json_begin_object(&json, "drape");
        ks_json_integer(&json, "particles", drape->particles);
        write_memory(&json, drape->memory_bytes, drape->rank_memory_bytes);
        ks_json_end_object(&json);
    }
    ks_json_end_object(&json);
}

static void print_time(const ks_case_report *report) {
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"s", 1}, {"min", 60}, {"h", 3600}};
    const int unit = (report->seconds >= 90) + (report->seconds >= 90 * 60);
    const double time = report->seconds / UNITS[unit].seconds;
    printf("Time:      roughly %.*f %s, if it takes %" PRId64 " force evaluations\n", time < 10,
           time, UNITS[unit].name, report->force_evaluations);
}

static void print_run(const ks_case *the_case, int ranks, const ks_case_report *report) {
    printf("%d wales x %d courses: %" PRId64 " stitches, %.2f m of yarn\n\n",
           ks_case_wales(the_case), ks_case_courses(the_case), report->stitches,
           report->yarn_length / 1000);
    printf("%12s %14s  %s\n", "stitches", "yarn, m", "zone");
    for (int zone = 0; zone < ks_case_zone_count(the_case); zone++) {
        printf("%12" PRId64 " %14.2f  %s\n", report->zone_stitches[zone],
               report->zone_yarn_length[zone] / 1000, ks_case_zone_name(the_case, zone));
    }
    printf("\nPartition: %" PRId64 " block%s of %d x %d on %d rank%s, with %" PRId64 " to %" PRId64
           " stitches a rank\n",
           report->blocks, report->blocks == 1 ? "" : "s", report->block_wales,
           report->block_courses, ranks, ranks == 1 ? "" : "s", report->least_rank_stitches,
           report->most_rank_stitches);
    if (report->idle_ranks > 0) {
        printf("           %d of them would be idle\n", report->idle_ranks);
    }
    printf("Memory:    about %s in all, and %s on the fullest rank\n",
           ks_bytes_text_of(report->memory_bytes).text,
           ks_bytes_text_of(report->rank_memory_bytes).text);
    printf("Disk:      about %s when finished, and up to %s with checkpoints on the way\n",
           ks_bytes_text_of(report->finished_disk_bytes).text,
           ks_bytes_text_of(report->disk_bytes).text);
    print_time(report);
    printf("Ranks:     %" PRId64 " suggested; more would often be waiting\n",
           report->suggested_ranks);
}

static void print_text(const ks_case *the_case, int ranks, const ks_case_report *report,
                       const ks_drape_report *drape) {
    if (report != NULL) {
        print_run(the_case, ranks, report);
    }
    if (drape->particles > 0) {
        printf("Drape:     about %" PRId64 " particles; %s of memory in all, and %s on a rank\n",
               drape->particles, ks_bytes_text_of(drape->memory_bytes).text,
               ks_bytes_text_of(drape->rank_memory_bytes).text);
    }
    if (report != NULL) {
        printf("\n%s\n", ks_error_bar_in_words(the_case).text);
    }
}

static bool run(cli_call *call, ks_error *error) {
    int ranks = call->launched_ranks;
    ks_case *the_case = NULL;
    ks_case_report report;
    ks_drape_report drape;
    bool ok = cli_integer(call, "--ranks", 1, MOST_RANKS, &ranks, error) &&
              cli_open_case(call, &the_case, error) &&
              ks_check_drape(the_case, ranks, &drape, error) == KS_OK;
    const bool is_cloth = ok && drape.particles > 0 && ks_case_wales(the_case) == 0;
    ok = ok && (is_cloth || ks_check(the_case, ranks, &report, error) == KS_OK);
    if (ok) {
        (cli_flag(call, "--json") ? print_json : print_text)(the_case, ranks,
                                                             is_cloth ? NULL : &report, &drape);
    }
    ks_case_close(the_case);
    return ok;
}

const cli_command cli_command_check = {
    .name = "check",
    .operands = "CASE",
    .summary = "Validate a case, and show its stitches, yarn, partition, memory, disk and time",
    .description = "It builds no yarn, so a fabric of any size can be checked on a laptop.",
    .options = {{.name = "--ranks", .value = "N", .help = "plan for a run on N ranks"},
                CLI_JSON,
                CLI_SET},
    .run = run,
};
