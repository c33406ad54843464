#include "base/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

static void begin_item(ks_json *json, const char *key) {
    if (json->depth > 0) {
        (void)fprintf(json->stream, "%s\n%*s", json->has_items ? "," : "", 2 * json->depth, "");
    }
    if (key != NULL) {
        ks_write_json_string(json->stream, key);
        (void)fputs(": ", json->stream);
    }
    json->has_items = true;
}

static void write_item(ks_json *json, const char *key, const char *literal) {
    begin_item(json, key);
    (void)fputs(literal, json->stream);
}

static void begin_group(ks_json *json, const char *key, const char *bracket) {
    write_item(json, key, bracket);
    json->depth++;
    json->has_items = false;
}

static void end_group(ks_json *json, const char *bracket) {
    json->depth--;
    if (json->has_items) {
        (void)fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    }
    (void)fprintf(json->stream, "%s%s", bracket, json->depth == 0 ? "\n" : "");
    json->has_items = true;
}

void ks_json_begin_object(ks_json *json, const char *key) {
    begin_group(json, key, "{");
}

void ks_json_end_object(ks_json *json) {
    end_group(json, "}");
}

void ks_json_begin_array(ks_json *json, const char *key) {
    begin_group(json, key, "[");
}

void ks_json_end_array(ks_json *json) {
    end_group(json, "]");
}

void ks_json_string(ks_json *json, const char *key, const char *value) {
    begin_item(json, key);
    ks_write_json_string(json->stream, value);
}

void ks_json_integer(ks_json *json, const char *key, int64_t value) {
    begin_item(json, key);
    (void)fprintf(json->stream, "%" PRId64, value);
}

void ks_json_boolean(ks_json *json, const char *key, bool value) {
    write_item(json, key, value ? "true" : "false");
}

void ks_json_number(ks_json *json, const char *key, double value) {
    char text[KS_NUMBER_SIZE] = "null";
    if (isfinite(value)) {
        ks_format_number(text, value);
    }
    write_item(json, key, text);
}
