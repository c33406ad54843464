/* A knitout program, read an operation at a time. docs/programs.md says what is accepted. */
#ifndef KS_INPUT_KNITOUT_KNITOUT_H
#define KS_INPUT_KNITOUT_KNITOUT_H

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

enum {
    KS_MAX_NEEDLE = 9999, /* either side of 0 */
    KS_MAX_RACK = 100,
    KS_MAX_CARRIERS = 64,
    KS_MAX_PLATED = 8, /* carriers in one operation */
    KS_MAX_FEEDS = 255,
    KS_MAX_STITCH_NUMBERS = 255,
    KS_MAX_LINE_BYTES = 4096, /* before a comment */
    KS_MAX_LINES = 400000000,
    KS_LABEL_SIZE = 32
};

/* From the front of the machine to the back. */
typedef enum ks_bed {
    KS_FRONT_BED,
    KS_FRONT_SLIDERS,
    KS_BACK_SLIDERS,
    KS_BACK_BED,
    KS_BEDS
} ks_bed;

typedef struct ks_needle {
    int16_t bed, number;
} ks_needle;

static inline bool ks_is_front(ks_needle needle) {
    return needle.bed <= KS_FRONT_SLIDERS;
}

typedef enum ks_action {
    KS_DO_KNIT,
    KS_DO_TUCK,
    KS_DO_SPLIT,
    KS_DO_MISS,
    KS_DO_DROP,
    KS_DO_TRANSFER,
    KS_DO_CUT /* a carrier leaves */
} ks_action;

/* With the machine's state when it is done. */
typedef struct ks_operation {
    int32_t line;
    ks_needle needle, target;
    int16_t rack; /* in half needles; any fraction staggers the beds by one */
    uint8_t action;
    int8_t direction;
    uint8_t feed, stitch; /* among the program's */
} ks_operation;

/* The carriers that make one stitch together. */
typedef struct ks_feed {
    int count;
    uint8_t carriers[KS_MAX_PLATED];
} ks_feed;

typedef struct ks_carrier {
    char name[KS_LABEL_SIZE];
    uint32_t colour; /* from x-vis-color, if `has_colour` */
    bool has_colour, is_in;
} ks_carrier;

/* What a program names. */
typedef struct ks_knitout {
    int carrier_count, feed_count, stitch_count;
    ks_carrier carriers[KS_MAX_CARRIERS]; /* by their rails, from the front */
    ks_feed feeds[KS_MAX_FEEDS];
    char stitches[KS_MAX_STITCH_NUMBERS][KS_LABEL_SIZE]; /* the first is "", for none yet */
    char warning[KS_MESSAGE_SIZE];
} ks_knitout;

/* Its error need not say where. */
typedef bool ks_obeyer(void *context, const ks_operation *operation, ks_error *error);

/* `name` is for messages. */
bool ks_knitout_read(FILE *stream, const char *name, ks_knitout *program, ks_obeyer *obey,
                     void *context, ks_error *error);

/* Offers each `;;Name: value` that comes before the first operation. */
typedef void ks_header_reader(void *context, int line, const char *name, const char *value);
void ks_knitout_read_headers(FILE *stream, ks_header_reader *take, void *context);

/* By the file's suffix, or by `head`, the text that it starts with. */
bool ks_is_knitout(const char *path, const char *head);
bool ks_is_knitout_file(const char *path);

/* Each line of a warning, as the commands print one. */
void ks_print_warnings(FILE *log, const char *warning);

/* Adds a line to the program's warning, while there is room for it. */
void ks_knitout_warn(ks_knitout *program, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* One spelling for each stitch number: `+5` and `5.0` are `5`. */
void ks_spell_stitch_number(char label[KS_LABEL_SIZE], const char *written);

/* Returns `stitch_count` for a label that the program lacks. */
int ks_find_stitch_number(const ks_knitout *program, const char *label);

/* Returns -1 for a name that the program lacks. */
int ks_find_carrier(const ks_knitout *program, const char *name);

/* The names of a feed's carriers, between spaces. */
enum { KS_FEED_NAME_SIZE = KS_MAX_PLATED * KS_LABEL_SIZE };
void ks_name_feed(const ks_knitout *program, int feed, char name[KS_FEED_NAME_SIZE]);

#endif
