/* Writes indented JSON. `key` is NULL for the outermost value and for the items of an array. */
#ifndef KS_BASE_JSON_H
#define KS_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start with `ks_json json = {.stream = stream}`. Errors are left to ferror. */
typedef struct ks_json {
    FILE *stream;
    int depth;
    bool has_items;
} ks_json;

void ks_json_begin_object(ks_json *json, const char *key);
void ks_json_end_object(ks_json *json);
void ks_json_begin_array(ks_json *json, const char *key);
void ks_json_end_array(ks_json *json);

void ks_json_string(ks_json *json, const char *key, const char *value);
void ks_json_integer(ks_json *json, const char *key, int64_t value);
void ks_json_boolean(ks_json *json, const char *key, bool value);

/* Exact; `null` if not finite. */
void ks_json_number(ks_json *json, const char *key, double value);

#endif
