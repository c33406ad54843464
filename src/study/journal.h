/* The file in which a search keeps its finished trials. docs/commands.md gives the format. No call
 * here is collective. */
#ifndef KS_STUDY_JOURNAL_H
#define KS_STUDY_JOURNAL_H

#include <stdint.h>

#include "base/atomic_file.h"
#include "base/list.h"
#include "store/folder.h"

typedef struct ks_journal_entry {
    uint64_t key;
    bool failed;
    const char *text; /* the figures, or why it failed */
} ks_journal_entry;

/* Zeroed but for its path, it is empty. */
typedef struct ks_journal {
    char path[KS_PATH_SIZE];
    const char *inputs; /* `name: value` lines */
    uint64_t run;       /* the key of the last full run to begin, or 0 */
    KS_LIST(ks_journal_entry) trials;
    KS_LIST(const char *) outputs; /* the files that are the search's own, within its folder */
    bool ended;                    /* the search was not cut short */
    bool damaged;                  /* the file had lost lines, or had some spoilt */
    ks_pool pool;
} ks_journal;

/* Takes every line that is whole. It fails on a file that cannot be read, or of a later format. */
bool ks_journal_read(ks_journal *journal, ks_error *error);

/* The file is replaced whole, or stays as it was. */
bool ks_journal_write(ks_journal *journal, ks_error *error);

/* `failure` is NULL for a trial that gave its figures. Lack of memory shows at the next write. */
void ks_journal_add(ks_journal *journal, uint64_t key, const double *figures, int count,
                    const char *failure);

/* False if there is no such trial. Otherwise it fills `figures`, or else sets `*failure`. */
bool ks_journal_find(const ks_journal *journal, uint64_t key, double *figures, int count,
                     const char **failure);

#endif
