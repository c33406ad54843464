#include "case/program_draft.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "base/atomic_file.h"
#include "base/decimal.h"
#include "base/text.h"
#include "base/units.h"
#include "input/case/settings.h"
#include "machine/waste_signs.h"

/* An everyday setting: Nm 2/30 at 7 mm on 15 needles an inch. Others keep its proportions. */
static const double USUAL_GAUGE = 15, USUAL_LENGTH = 7, USUAL_TEX = 2000.0 / 30;
static const double COARSEST_GAUGE = 1, FINEST_GAUGE = 60;

/* The yarn suits the commonest stitch, unless that is over this many times the shortest. */
static const double WIDEST_RATIO = 2;

static const double LEAST_LENGTH = 0.1, MOST_LENGTH = 1000;

static const char LENGTH_HEADER[] = "X-Stitch-Length-", YARN_HEADER[] = "X-Carrier-Yarn-";

typedef struct draft {
    ks_history *history;
    double gauge;                                   /* or 0 */
    double lengths[KS_MAX_STITCH_NUMBERS];          /* from the headers; or 0 */
    char yarns[KS_MAX_CARRIERS][KS_ITEM_NAME_SIZE]; /* likewise; or empty */
    int64_t at_stitch[KS_MAX_STITCH_NUMBERS], of_carrier[KS_MAX_CARRIERS]; /* loops */
    ks_waste_sign signs[KS_MAX_CARRIERS];
} draft;

static const char *after(const char *text, const char *mark) {
    return strncasecmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : NULL;
}

static bool read_gauge(draft *d, const char *value) {
    ks_decimal number;
    const double gauge = ks_decimal_scan(&value, &number) ? ks_decimal_value(&number, 0, 1) : 0;
    d->gauge = gauge >= COARSEST_GAUGE && gauge <= FINEST_GAUGE ? gauge : 0;
    return d->gauge > 0;
}

static bool read_length(draft *d, const char *number, const char *value) {
    char label[KS_LABEL_SIZE];
    ks_spell_stitch_number(label, number);
    const int stitch = ks_find_stitch_number(&d->history->names, label);
    double length = 0;
    ks_error ignored;
    const bool ok = ks_quantity_parse(value, KS_LENGTH, &length, &ignored) &&
                    length >= LEAST_LENGTH && length <= MOST_LENGTH;
    if (ok && stitch < d->history->names.stitch_count) {
        d->lengths[stitch] = length;
    }
    return ok;
}

static bool read_yarn(draft *d, const char *name, const char *value) {
    const int carrier = ks_find_carrier(&d->history->names, name);
    const bool ok = *value != '\0' && strlen(value) < KS_ITEM_NAME_SIZE;
    if (ok && carrier >= 0) {
        memcpy(d->yarns[carrier], value, strlen(value) + 1);
    }
    return ok;
}

static void read_header(void *context, int line, const char *name, const char *value) {
    draft *d = context;
    const char *number = after(name, LENGTH_HEADER);
    const char *carrier = after(name, YARN_HEADER);
    const char *wanted = NULL;
    if (strcasecmp(name, "Gauge") == 0 && !read_gauge(d, value)) {
        wanted = "needles an inch, such as 15";
    } else if (number != NULL && !read_length(d, number, value)) {
        wanted = "a length, such as 7.2 mm";
    } else if (carrier != NULL && !read_yarn(d, carrier, value)) {
        wanted = "a short name";
    }
    if (wanted != NULL) {
        ks_knitout_warn(&d->history->names, "%s:%d: the header `%.60s` is passed over. It takes %s",
                        d->history->file, line, name, wanted);
    }
}

static void count_loops(draft *d) {
    const ks_history *history = d->history;
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        const ks_operation *op = ks_making_of(history, loop);
        const ks_feed *feed = &history->names.feeds[op->feed];
        d->at_stitch[op->stitch]++;
        for (int i = 0; i < feed->count; i++) {
            d->of_carrier[feed->carriers[i]]++;
        }
    }
}

static double to_three_digits(double value) {
    char text[KS_NUMBER_SIZE];
    (void)snprintf(text, sizeof text, "%.2e", value);
    return strtod(text, NULL);
}

/* The stitch length that the yarn is chosen for. */
static double typical_length(const draft *d) {
    double length = to_three_digits(USUAL_LENGTH * (d->gauge > 0 ? USUAL_GAUGE / d->gauge : 1));
    double shortest = INFINITY;
    int64_t most = 0;
    for (int stitch = 0; stitch < d->history->names.stitch_count; stitch++) {
        if (d->lengths[stitch] > 0 && d->at_stitch[stitch] > 0) {
            shortest = fmin(shortest, d->lengths[stitch]);
            length = d->at_stitch[stitch] > most ? d->lengths[stitch] : length;
            most = d->at_stitch[stitch] > most ? d->at_stitch[stitch] : most;
        }
    }
    return fmin(length, WIDEST_RATIO * shortest);
}

static void print_length(FILE *stream, double length) {
    char text[KS_QUANTITY_SIZE];
    ks_quantity_format(text, length, KS_LENGTH);
    (void)fprintf(stream, ": %s", text);
}

static void print_count(FILE *stream, int64_t loops) {
    (void)fprintf(stream, "   # %" PRId64 " loop%s", loops, loops == 1 ? "" : "s");
}

/* Those that no header gives a length are comments, so that program.length governs them. */
static void print_lengths(const draft *d, double typical, FILE *stream) {
    const ks_knitout *names = &d->history->names;
    bool any = false, any_given = false;
    for (int stitch = 1; stitch < names->stitch_count; stitch++) {
        any = any || d->at_stitch[stitch] > 0;
        any_given = any_given || (d->at_stitch[stitch] > 0 && d->lengths[stitch] > 0);
    }
    (void)fputs(!any ? "  # The program knits at no stitch number, so `lengths` has no use.\n"
                : any_given ? "  lengths:   # by stitch number, in place of `length`\n"
                            : "  # lengths:   # by stitch number, in place of `length`\n",
                stream);
    for (int stitch = 1; stitch < names->stitch_count; stitch++) {
        if (d->at_stitch[stitch] > 0) {
            (void)fputs(d->lengths[stitch] > 0 ? "    " : any_given ? "    # " : "  #   ", stream);
            ks_write_json_string(stream, names->stitches[stitch]);
            print_length(stream, d->lengths[stitch] > 0 ? d->lengths[stitch] : typical);
            print_count(stream, d->at_stitch[stitch]);
            (void)fputc('\n', stream);
        }
    }
}

static const char *yarn_of(const draft *d, int carrier) {
    if (d->yarns[carrier][0] != '\0') {
        return d->yarns[carrier];
    }
    return d->signs[carrier] != KS_NO_SIGN ? "waste" : "yarn";
}

static void print_carriers(const draft *d, FILE *stream) {
    static const char *const reasons[] = {
        [KS_NO_SIGN] = "",
        [KS_DRAW_THREAD] = ": a draw thread, which takes the waste rows under it along",
        [KS_UNDER_DRAW_THREAD] = ": it knits only the waste rows under a draw thread",
        [KS_ONLY_ANCHORED] = ": it is only tucked into another yarn's cast-on"};
    const ks_knitout *names = &d->history->names;
    (void)fputs("  carriers:   # `yarn`, a name in `yarns`, or `waste` to take it out\n", stream);
    for (int carrier = 0; carrier < names->carrier_count; carrier++) {
        if (d->of_carrier[carrier] > 0) {
            (void)fputs("    ", stream);
            ks_write_json_string(stream, names->carriers[carrier].name);
            (void)fputs(": ", stream);
            if (d->yarns[carrier][0] != '\0') {
                ks_write_json_string(stream, d->yarns[carrier]);
            } else {
                (void)fputs(yarn_of(d, carrier), stream);
            }
            print_count(stream, d->of_carrier[carrier]);
            (void)fprintf(stream, "%s\n",
                          d->yarns[carrier][0] == '\0' ? reasons[d->signs[carrier]] : "");
        }
    }
}

static void print_yarn(double typical, FILE *stream) {
    char tex[KS_NUMBER_SIZE];
    ks_format_number(tex, to_three_digits(USUAL_TEX * pow(typical / USUAL_LENGTH, 2)));
    const bool usual = typical == USUAL_LENGTH;
    (void)fprintf(stream, ": {count: %s%s, preset: acrylic}", usual ? "Nm 2/30" : tex,
                  usual ? "" : " tex");
}

static bool is_new_yarn(const draft *d, int carrier) {
    const char *name = yarn_of(d, carrier);
    bool is_new =
        d->of_carrier[carrier] > 0 && strcmp(name, "yarn") != 0 && strcmp(name, "waste") != 0;
    for (int other = 0; other < carrier; other++) {
        is_new = is_new && (d->of_carrier[other] == 0 || strcmp(d->yarns[other], name) != 0);
    }
    return is_new;
}

static void print_yarns(const draft *d, double typical, FILE *stream) {
    (void)fputs("\nyarn", stream);
    print_yarn(typical, stream);
    (void)fputs("   # or cotton, wool; `ends: 2` doubles it\n", stream);
    bool any = false;
    for (int carrier = 0; carrier < d->history->names.carrier_count; carrier++) {
        if (is_new_yarn(d, carrier)) {
            (void)fputs(any ? "  " : "yarns:\n  ", stream);
            ks_write_json_string(stream, d->yarns[carrier]);
            print_yarn(typical, stream);
            (void)fputc('\n', stream);
            any = true;
        }
    }
    if (!any) {
        (void)fputs("# yarns:\n#   contrast: {count: Nm 2/28, preset: wool}\n", stream);
    }
}

static void print_case(const draft *d, const char *file, FILE *stream) {
    const double typical = typical_length(d);
    (void)fputs("# Set the yarn and the stitch lengths, then: knitsim run THIS_FILE -o DIR\n"
                "program:\n  file: ",
                stream);
    ks_write_json_string(stream, file);
    (void)fputs("   # a relative path starts from this file\n  length", stream);
    print_length(stream, typical);
    (void)fputs("   # of the yarn in one loop", stream);
    if (d->gauge > 0) {
        (void)fprintf(stream, "; the machine is of %g gauge", d->gauge);
    }
    (void)fputc('\n', stream);
    print_lengths(d, typical, stream);
    print_carriers(d, stream);
    print_yarns(d, typical, stream);
    (void)fputs(
        "\nrelaxation: wet   # or dry, as it leaves the machine; or full, washed and tumbled\n"
        "support: flat   # or table, where the edges curl; free; hanging\n",
        stream);
}

bool ks_draft_case(ks_history *history, const char *file, FILE *stream, ks_error *error) {
    draft d = {.history = history};
    FILE *program = fopen(history->file, "rb");
    if (program == NULL) {
        return ks_fail_io(error, "read", history->file, errno);
    }
    ks_knitout_read_headers(program, read_header, &d);
    (void)fclose(program);
    count_loops(&d);
    ks_find_waste_signs(history, d.signs);
    print_case(&d, file, stream);
    return true;
}
