/* One table of keys drives reading a case, writing it out and listing its physics. A table is an
 * array of ks_key that ends with {0}. settings.c has the outermost one. */
#ifndef KS_INPUT_CASE_KEYS_H
#define KS_INPUT_CASE_KEYS_H

#include <stddef.h>
#include <stdio.h>

#include "base/units.h"
#include "input/case/document.h"

typedef enum ks_key_kind {
    KS_KEY_QUANTITY, /* double, of `dimension` */
    KS_KEY_INTEGER,  /* int */
    KS_KEY_INT64,    /* int64_t */
    KS_KEY_BOOLEAN,  /* bool */
    KS_KEY_WORD,     /* an enum: the index in `words` */
    KS_KEY_WORDS,    /* int: a list of `words`, each the bit of its index */
    KS_KEY_TEXT,     /* char[size] */
    KS_KEY_INTERVAL, /* ks_interval */
    KS_KEY_SECTION,  /* a struct, described by `members` */
    KS_KEY_OTHER,    /* a known name that other code reads and writes */
} ks_key_kind;

enum {
    KS_KEY_REQUIRED = 1,
    KS_KEY_AUTO = 2,        /* the word `auto` stands for 0, and is the default */
    KS_KEY_POSITIVE = 4,    /* above zero */
    KS_KEY_NOT_PHYSICS = 8, /* may change when a run is resumed */
    KS_KEY_OPTIONAL = 16,   /* a section: if absent it stays zero, and so does its `presence` */
    KS_KEY_QUIET = 32,      /* it is not written while it is 0, false or empty; for no quantity */
    KS_KEY_NAMED = 64,      /* with a capacity: a mapping from the user's own names, not a list */
    KS_KEY_ALIKE = 128,     /* a vector: one number stands for all, and is written so */
};

/* An item of a KS_KEY_NAMED mapping is a struct of its name, in this many bytes, and its value. */
enum { KS_ITEM_NAME_SIZE = 64 };

/* A mapping whose keys have been read. */
typedef struct ks_section {
    void *values;
    const ks_node *node; /* for an absent section, a null at its parent's place */
    const char *path;    /* `drape.obstacles.2` */
} ks_section;

typedef struct ks_key {
    const char *name;
    ks_key_kind kind;
    int flags;
    size_t offset;        /* in the struct that the table describes */
    const char *fallback; /* the default, as after --set; without one the value stays zero */

    ks_dimension dimension;
    int length;               /* of a vector of numbers, such as 3 for a ks_vec3; else 0 */
    double low, high;         /* inclusive; both 0 for no limits */
    const char *const *words; /* ends with NULL */

    const struct ks_key *members;
    /* Checks members against each other, and derives defaults. May be NULL. */
    bool (*finish)(const ks_section *section, ks_error *error);

    /* With a capacity the key is a list, kept in an array in place; its kind is the items'. */
    int capacity;
    size_t size;     /* of an item, or of a text */
    size_t presence; /* offset of a list's int count, or of an optional section's bool */
} ks_key;

/* Reads `node` into zeroed `values` as the section `key` (whose offset is not used), at `path`. */
bool ks_keys_read(const ks_key *key, const ks_node *node, const char *path, void *values,
                  ks_error *error);

/* For `finish`: whether the user gave a member, and an error at that member's line. */
bool ks_section_has(const ks_section *section, const char *name);
void ks_section_error(const ks_section *section, const char *name, ks_error *error,
                      const char *format, ...) __attribute__((format(printf, 4, 5)));
#define ks_section_fail(...) (ks_section_error(__VA_ARGS__), false)

/* Writes one key of the struct `values` as YAML that reads back to the same bits. A value that is
 * zero, where zero could not be read, was never set and is left out. */
void ks_key_write(FILE *stream, const ks_key *key, const void *values, int indent);

/* Writes a `path.name: value` line for each key under `key` that is physics. */
void ks_key_list_physics(FILE *stream, const ks_key *key, const void *values, const char *path);

/* Writes `{name: value, ...}`. */
void ks_keys_write_inline(FILE *stream, const ks_key *members, const void *values);

#endif
