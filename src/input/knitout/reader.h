/* A program while it is read: lines.c cuts it into words, and operations.c says what they mean. */
#ifndef KS_INPUT_KNITOUT_READER_H
#define KS_INPUT_KNITOUT_READER_H

#include "input/knitout/knitout.h"

enum { KS_MOST_WORDS = KS_MAX_CARRIERS + 2, KS_MOST_SKIPPED = 16 };

typedef struct ks_knitout_reader {
    ks_knitout *program;
    const char *name;
    ks_obeyer *obey;
    void *context;
    ks_operation state; /* the line, the rack and the stitch number */
    bool lists_carriers;
    char skipped[KS_MOST_SKIPPED][KS_LABEL_SIZE]; /* extensions that have had their warning */
    int skipped_count;
} ks_knitout_reader;

/* names.c */
bool ks_read_number(const char *text, double *value);
bool ks_read_carrier(ks_knitout_reader *reader, const char *name, int *carrier, ks_error *error);
bool ks_read_feed(ks_knitout_reader *reader, char *const *names, int count, ks_operation *op,
                  ks_error *error);

/* `names` is the value of the Carriers header, and is cut up. */
bool ks_read_carriers(ks_knitout_reader *reader, char *names, ks_error *error);

/* operations.c */
bool ks_read_operation(ks_knitout_reader *reader, char *const *words, int count, ks_error *error);

#endif
