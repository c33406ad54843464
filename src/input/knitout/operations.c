#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "input/image/image.h"
#include "input/knitout/reader.h"

static const char *const BED_NAMES[] = {"f", "fs", "bs", "b"};

/* They set how the machine runs, and not what it knits. */
static const char *const HARMLESS_EXTENSIONS[] = {"x-speed-number",
                                                  "x-presser-mode",
                                                  "x-roller-advance",
                                                  "x-add-roller-advance",
                                                  "x-sub-roller-number",
                                                  "x-carrier-spacing",
                                                  "x-carrier-stopping-distance",
                                                  "x-xfer-style",
                                                  "x-xfer-stitch-number",
                                                  NULL};

static bool read_needle(const char *word, ks_needle *needle, ks_error *error) {
    const bool front = word[0] == 'f' || word[0] == 'F';
    const bool slider = word[1] == 's' || word[1] == 'S';
    double number;
    if ((!front && word[0] != 'b' && word[0] != 'B') ||
        !ks_read_number(word + 1 + slider, &number) || number != floor(number)) {
        return ks_fail(
            error, KS_BAD_INPUT,
            "`%.40s` is not a needle. Write f, b, fs or bs and a whole number, as in f12", word);
    }
    if (fabs(number) > KS_MAX_NEEDLE) {
        return ks_fail(error, KS_BAD_INPUT, "needle %.40s is off the bed. Keep within -%d to %d",
                       word, KS_MAX_NEEDLE, KS_MAX_NEEDLE);
    }
    *needle = (ks_needle){(int16_t)(front ? KS_FRONT_BED + slider : KS_BACK_BED - slider),
                          (int16_t)number};
    return true;
}

static bool check_facing(const ks_operation *op, ks_error *error) {
    const ks_needle from = op->needle;
    const ks_needle to = op->target;
    if (ks_is_front(from) == ks_is_front(to)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s%d and %s%d are on one bed, and a loop can only cross to the other. Move "
                       "it there, rack, and move it back",
                       BED_NAMES[from.bed], from.number, BED_NAMES[to.bed], to.number);
    }
    const int needed = (ks_is_front(from) ? 1 : -1) * (from.number - to.number);
    return op->rack == 2 * needed ||
           ks_fail(error, KS_BAD_INPUT,
                   "%s%d does not face %s%d at this racking. Put `rack %d` before the transfer",
                   BED_NAMES[from.bed], from.number, BED_NAMES[to.bed], to.number, needed);
}

static bool use_feed(ks_knitout *program, const ks_operation *op, ks_error *error) {
    const ks_feed *feed = &program->feeds[op->feed];
    for (int i = 0; i < feed->count; i++) {
        const ks_carrier *carrier = &program->carriers[feed->carriers[i]];
        if (!carrier->is_in) {
            return ks_fail(error, KS_BAD_INPUT,
                           "carrier %s is not in. Put `inhook %s` or `in %s` before it is used",
                           carrier->name, carrier->name, carrier->name);
        }
    }
    return true;
}

/* An operation on a needle. With no carrier it becomes `bare`, or nothing if that is a miss. */
typedef struct form {
    const char *name, *example;
    ks_action action, bare;
    bool has_direction;
    int needles;
} form;

static const form FORMS[] = {
    {"knit", "knit + f12 1", KS_DO_KNIT, KS_DO_DROP, true, 1},
    {"xfer", "xfer f12 b12", KS_DO_TRANSFER, KS_DO_TRANSFER, false, 2},
    {"tuck", "tuck + f12 1", KS_DO_TUCK, KS_DO_MISS, true, 1},
    {"miss", "miss + f12 1", KS_DO_MISS, KS_DO_MISS, true, 1},
    {"split", "split + f12 b12 1", KS_DO_SPLIT, KS_DO_TRANSFER, true, 2},
    {"drop", "drop f12", KS_DO_DROP, KS_DO_DROP, false, 1},
    {"amiss", "amiss f12", KS_DO_MISS, KS_DO_MISS, false, 1},
    {0},
};

static bool work_needle(ks_knitout_reader *reader, const form *f, char *const *words, int count,
                        ks_error *error) {
    const int first = 1 + f->has_direction;
    const int carriers = count - first - f->needles;
    if (carriers < 0 || (carriers > 0 && !f->has_direction) ||
        (f->has_direction && strcmp(words[1], "+") != 0 && strcmp(words[1], "-") != 0)) {
        return ks_fail(error, KS_BAD_INPUT, "`%s` is not well formed. Write it as in `%s`", f->name,
                       f->example);
    }
    ks_operation op = reader->state;
    op.action = (uint8_t)(carriers > 0 ? f->action : f->bare);
    op.direction = words[1][0] == '-' ? -1 : 1;
    if (!read_needle(words[first], &op.needle, error) ||
        (f->needles == 2 &&
         (!read_needle(words[first + 1], &op.target, error) || !check_facing(&op, error)))) {
        return false;
    }
    if (carriers == 0) {
        return op.action == KS_DO_MISS || reader->obey(reader->context, &op, error);
    }
    if (op.action != KS_DO_MISS && op.needle.bed != KS_FRONT_BED && op.needle.bed != KS_BACK_BED) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is a slider, which only holds loops. Use a needle, f or b",
                       words[first]);
    }
    return ks_read_feed(reader, words + count - carriers, carriers, &op, error) &&
           use_feed(reader->program, &op, error) && reader->obey(reader->context, &op, error);
}

static bool move_carriers(ks_knitout_reader *reader, char *const *words, int count, bool in,
                          ks_error *error) {
    ks_operation op = reader->state;
    op.action = KS_DO_CUT;
    if (count < 2) {
        return ks_fail(error, KS_BAD_INPUT, "`%s` needs a carrier, as in `%s 1`", words[0],
                       words[0]);
    }
    for (int i = 1; i < count; i++) {
        if (!ks_read_feed(reader, words + i, 1, &op, error)) {
            return false;
        }
        reader->program->carriers[reader->program->feeds[op.feed].carriers[0]].is_in = in;
        if (!in && !reader->obey(reader->context, &op, error)) {
            return false;
        }
    }
    return true;
}

static bool set_rack(ks_knitout_reader *reader, char *const *words, int count, ks_error *error) {
    double rack;
    if (count != 2 || !ks_read_number(words[1], &rack) || fabs(rack) > KS_MAX_RACK) {
        return ks_fail(error, KS_BAD_INPUT,
                       "`rack` takes one number from -%d to %d, as in `rack -1` or `rack 0.25`",
                       KS_MAX_RACK, KS_MAX_RACK);
    }
    reader->state.rack = (int16_t)(floor(rack) + ceil(rack));
    return true;
}

/* Of the two settings of `stitch`, the second sets the loop's size. */
static bool set_stitch(ks_knitout_reader *reader, char *const *words, int count, int operands,
                       ks_error *error) {
    if (count != 1 + operands || strlen(words[operands]) >= KS_LABEL_SIZE) {
        return ks_fail(error, KS_BAD_INPUT, "`%s` is not well formed. Write it as in `%s %s`",
                       words[0], words[0], operands == 1 ? "5" : "20 35");
    }
    ks_knitout *program = reader->program;
    char label[KS_LABEL_SIZE];
    ks_spell_stitch_number(label, words[operands]);
    const int stitch = ks_find_stitch_number(program, label);
    if (stitch == KS_MAX_STITCH_NUMBERS) {
        return ks_fail(error, KS_BAD_INPUT,
                       "that is past the limit of %d stitch numbers. Use fewer",
                       KS_MAX_STITCH_NUMBERS - 1);
    }
    program->stitch_count += stitch == program->stitch_count;
    memcpy(program->stitches[stitch], label, strlen(label) + 1);
    reader->state.stitch = (uint8_t)stitch;
    return true;
}

static void skip_extension(ks_knitout_reader *reader, const char *name) {
    for (const char *const *known = HARMLESS_EXTENSIONS; *known != NULL; known++) {
        if (strcasecmp(*known, name) == 0) {
            return;
        }
    }
    for (int i = 0; i < reader->skipped_count; i++) {
        if (strncmp(reader->skipped[i], name, KS_LABEL_SIZE - 1) == 0) {
            return;
        }
    }
    if (reader->skipped_count < KS_MOST_SKIPPED) {
        ks_append(reader->skipped[reader->skipped_count++], KS_LABEL_SIZE, "%s", name);
        ks_knitout_warn(reader->program, "%s:%d: the extension `%.40s` is unknown, and is skipped",
                        reader->name, reader->state.line, name);
    }
}

/* It only tints a picture, so one that cannot be understood is passed over. */
static void tint_carrier(ks_knitout_reader *reader, char *const *words, int count) {
    uint32_t colour;
    int carrier;
    ks_error ignored;
    if (count == 3 && ks_colour_parse(words[1], &colour) &&
        ks_read_carrier(reader, words[2], &carrier, &ignored)) {
        reader->program->carriers[carrier].colour = colour;
        reader->program->carriers[carrier].has_colour = true;
    }
}

static bool is(const char *word, const char *name) {
    return strcasecmp(word, name) == 0;
}

bool ks_read_operation(ks_knitout_reader *reader, char *const *words, int count, ks_error *error) {
    const char *name = words[0];
    ks_suggestion near = {.typed = name};
    for (const form *f = FORMS; f->name != NULL; f++) {
        if (is(name, f->name)) {
            return work_needle(reader, f, words, count, error);
        }
    }
    const bool in = is(name, "in") || is(name, "inhook");
    if (in || is(name, "out") || is(name, "outhook")) {
        return move_carriers(reader, words, count, in, error);
    }
    if (is(name, "rack")) {
        return set_rack(reader, words, count, error);
    }
    if (is(name, "stitch") || is(name, "x-stitch-number")) {
        return set_stitch(reader, words, count, is(name, "stitch") ? 2 : 1, error);
    }
    if (is(name, "x-vis-color")) {
        tint_carrier(reader, words, count);
    } else if (strncasecmp(name, "x-", 2) == 0) {
        skip_extension(reader, name);
    } else if (!is(name, "releasehook") && !is(name, "pause")) {
        for (const form *f = FORMS; f->name != NULL; f++) {
            ks_suggestion_offer(&near, f->name);
        }
        return ks_fail(error, KS_BAD_INPUT, "`%.40s` is not a knitout operation. %s%s%s", name,
                       near.best[0] != '\0' ? "Did you mean `" : "Correct it, or start it with `;",
                       near.best, near.best[0] != '\0' ? "`?" : "` to make it a comment");
    }
    return true;
}
