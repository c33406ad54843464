/* The carriers, sets of carriers and stitch numbers that a program names. */
#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "base/text.h"
#include "input/knitout/reader.h"

bool ks_read_number(const char *text, double *value) {
    ks_decimal number;
    if (!ks_decimal_scan(&text, &number) || *text != '\0') {
        return false;
    }
    *value = ks_decimal_value(&number, 0, 1);
    return true;
}

void ks_spell_stitch_number(char label[KS_LABEL_SIZE], const char *written) {
    double value;
    if (ks_read_number(written, &value) && fabs(value) < 1e9 && value == floor(value)) {
        (void)snprintf(label, KS_LABEL_SIZE, "%ld", (long)value);
    } else {
        (void)snprintf(label, KS_LABEL_SIZE, "%s", written);
    }
}

void ks_name_feed(const ks_knitout *program, int feed, char name[KS_FEED_NAME_SIZE]) {
    name[0] = '\0';
    for (int i = 0; i < program->feeds[feed].count; i++) {
        ks_append(name, KS_FEED_NAME_SIZE, "%s%s", i > 0 ? " " : "",
                  program->carriers[program->feeds[feed].carriers[i]].name);
    }
}

int ks_find_stitch_number(const ks_knitout *program, const char *label) {
    int stitch = 0;
    while (stitch < program->stitch_count && strcmp(program->stitches[stitch], label) != 0) {
        stitch++;
    }
    return stitch;
}

int ks_find_carrier(const ks_knitout *program, const char *name) {
    int carrier = program->carrier_count - 1;
    while (carrier >= 0 && strcmp(program->carriers[carrier].name, name) != 0) {
        carrier--;
    }
    return carrier;
}

static bool add_carrier(ks_knitout *program, const char *name, ks_error *error) {
    if (program->carrier_count == KS_MAX_CARRIERS || strlen(name) >= KS_LABEL_SIZE) {
        return ks_fail(error, KS_BAD_INPUT,
                       "carrier `%.40s` is past the limit of %d carriers, with names of %d bytes. "
                       "Use fewer, or shorter names",
                       name, KS_MAX_CARRIERS, KS_LABEL_SIZE - 1);
    }
    ks_append(program->carriers[program->carrier_count++].name, KS_LABEL_SIZE, "%s", name);
    return true;
}

static bool list_carrier(ks_knitout *program, const char *name, ks_error *error) {
    return ks_find_carrier(program, name) >= 0 || add_carrier(program, name, error);
}

/* A name may hold a comma, but people also put commas between names. Both readings get a rail. */
bool ks_read_carriers(ks_knitout_reader *reader, char *names, ks_error *error) {
    bool ok = true;
    char *words = NULL;
    for (char *word = strtok_r(names, " \t", &words); ok && word != NULL;
         word = strtok_r(NULL, " \t", &words)) {
        reader->lists_carriers = true;
        ok = strlen(word) >= KS_LABEL_SIZE || list_carrier(reader->program, word, error);
        char *parts = NULL;
        for (char *part = strtok_r(word, ",;", &parts); ok && part != NULL;
             part = strtok_r(NULL, ",;", &parts)) {
            ok = list_carrier(reader->program, part, error);
        }
    }
    return ok;
}

/* With no header, the rails are in the order of their first use. */
bool ks_read_carrier(ks_knitout_reader *reader, const char *name, int *carrier, ks_error *error) {
    *carrier = ks_find_carrier(reader->program, name);
    if (*carrier >= 0) {
        return true;
    }
    *carrier = reader->program->carrier_count;
    return reader->lists_carriers
               ? ks_fail(error, KS_BAD_INPUT,
                         "carrier `%.40s` is not in the `;;Carriers:` header. Add it there", name)
               : add_carrier(reader->program, name, error);
}

bool ks_read_feed(ks_knitout_reader *reader, char *const *names, int count, ks_operation *op,
                  ks_error *error) {
    if (count > KS_MAX_PLATED) {
        return ks_fail(error, KS_BAD_INPUT, "a stitch takes at most %d carriers. Plate fewer",
                       KS_MAX_PLATED);
    }
    ks_knitout *program = reader->program;
    ks_feed feed = {0};
    for (int i = 0; i < count; i++) {
        int carrier;
        if (!ks_read_carrier(reader, names[i], &carrier, error)) {
            return false;
        }
        if (memchr(feed.carriers, carrier, (size_t)feed.count) != NULL) {
            return ks_fail(error, KS_BAD_INPUT, "carrier %s is named twice. Name it once",
                           names[i]);
        }
        feed.carriers[feed.count++] = (uint8_t)carrier;
    }
    op->feed = 0;
    while (op->feed < program->feed_count &&
           memcmp(&program->feeds[op->feed], &feed, sizeof feed) != 0) {
        op->feed++;
    }
    if (op->feed == KS_MAX_FEEDS) {
        return ks_fail(error, KS_BAD_INPUT,
                       "that is past the limit of %d sets of carriers. Plate in fewer ways",
                       KS_MAX_FEEDS);
    }
    program->feed_count += op->feed == program->feed_count;
    program->feeds[op->feed] = feed;
    return true;
}
