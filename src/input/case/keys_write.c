#include <string.h>

#include "base/text.h"
#include "input/case/key_values.h"

static int item_count(const ks_key *key, const char *values) {
    return *(const int *)(values + key->presence);
}

static bool is_zero(const ks_key *key, const char *values) {
    const char *value = values + key->offset;
    for (int i = 1; i < key->length; i++) {
        if (((const int *)value)[i] != 0) {
            return false;
        }
    }
    return key->capacity > 0                                         ? item_count(key, values) == 0
           : key->kind == KS_KEY_TEXT || key->kind == KS_KEY_BOOLEAN ? *value == 0
                                                                     : *(const int *)value == 0;
}

static bool is_written(const ks_key *key, const char *values) {
    if (key->flags & KS_KEY_QUIET && is_zero(key, values)) {
        return false;
    }
    if (key->flags & KS_KEY_OPTIONAL) {
        return *(const bool *)(values + key->presence);
    }
    return key->kind != KS_KEY_OTHER &&
           (key->capacity > 0 || !ks_value_is_unset(key, values + key->offset));
}

static bool is_block(const ks_key *key) {
    return key->kind == KS_KEY_SECTION && key->capacity == 0;
}

static bool is_one_value(const ks_key *key, const char *value) {
    const size_t stride = ks_value_stride(key);
    return key->length == 0 ||
           (key->flags & KS_KEY_ALIKE &&
            memcmp(value, value + stride, (size_t)(key->length - 1) * stride) == 0);
}

static void write_item(FILE *stream, const ks_key *key, const char *value) {
    if (key->kind == KS_KEY_SECTION) {
        ks_keys_write_inline(stream, key->members, value);
    } else if (is_one_value(key, value)) {
        ks_value_write(stream, key, value);
    } else {
        for (int i = 0; i < key->length; i++) {
            (void)fputs(i == 0 ? "[" : ", ", stream);
            ks_value_write(stream, key, value + (size_t)i * ks_value_stride(key));
        }
        (void)fputc(']', stream);
    }
}

static void write_named(FILE *stream, const ks_key *key, const char *values) {
    (void)fputc('{', stream);
    for (int i = 0; i < item_count(key, values); i++) {
        const char *item = values + key->offset + (size_t)i * key->size;
        (void)fputs(i == 0 ? "" : ", ", stream);
        ks_write_json_string(stream, item);
        (void)fputs(": ", stream);
        write_item(stream, key, item + KS_ITEM_NAME_SIZE);
    }
    (void)fputc('}', stream);
}

static void write_inline(FILE *stream, const ks_key *key, const char *values) {
    (void)fprintf(stream, "%s: ", key->name);
    if (key->flags & KS_KEY_NAMED) {
        write_named(stream, key, values);
        return;
    }
    if (key->capacity == 0) {
        write_item(stream, key, values + key->offset);
        return;
    }
    (void)fputc('[', stream);
    for (int i = 0; i < item_count(key, values); i++) {
        (void)fputs(i == 0 ? "" : ", ", stream);
        write_item(stream, key, values + key->offset + (size_t)i * key->size);
    }
    (void)fputc(']', stream);
}

void ks_keys_write_inline(FILE *stream, const ks_key *members, const void *values) {
    const char *separator = "";
    (void)fputc('{', stream);
    for (const ks_key *key = members; key->name != NULL; key++) {
        if (is_written(key, values)) {
            (void)fputs(separator, stream);
            write_inline(stream, key, values);
            separator = ", ";
        }
    }
    (void)fputc('}', stream);
}

void ks_key_write(FILE *stream, const ks_key *key, const void *values, int indent) {
    if (!is_written(key, values)) {
        return;
    }
    const char *value = (const char *)values + key->offset;
    (void)fprintf(stream, "%*s", indent, "");
    if (is_block(key)) {
        (void)fprintf(stream, "%s:\n", key->name);
        for (const ks_key *member = key->members; member->name != NULL; member++) {
            ks_key_write(stream, member, value, indent + 2);
        }
    } else if (key->kind == KS_KEY_SECTION && !(key->flags & KS_KEY_NAMED) &&
               item_count(key, values) > 0) {
        (void)fprintf(stream, "%s:\n", key->name);
        for (int i = 0; i < item_count(key, values); i++) {
            (void)fprintf(stream, "%*s  - ", indent, "");
            write_item(stream, key, value + (size_t)i * key->size);
            (void)fputc('\n', stream);
        }
    } else {
        write_inline(stream, key, values);
        (void)fputc('\n', stream);
    }
}

/* A line's name ends at its first colon, so a user's name may hold none, nor a line break. */
static void list_named_sections(FILE *stream, const ks_key *key, const char *values,
                                const char *prefix) {
    for (int i = 0; i < item_count(key, values); i++) {
        const char *item = values + key->offset + (size_t)i * key->size;
        char path[256] = "";
        ks_append(path, sizeof path, "%s%s.", prefix, key->name);
        for (const char *c = item; *c != '\0'; c++) {
            ks_append(path, sizeof path, strchr(":\n%", *c) != NULL ? "%%%02x" : "%c", *c);
        }
        for (const ks_key *member = key->members; member->name != NULL; member++) {
            ks_key_list_physics(stream, member, item + KS_ITEM_NAME_SIZE, path);
        }
    }
}

void ks_key_list_physics(FILE *stream, const ks_key *key, const void *values, const char *path) {
    if (key->flags & KS_KEY_NOT_PHYSICS || !is_written(key, values)) {
        return;
    }
    char prefix[256] = "";
    ks_append(prefix, sizeof prefix, "%s%s", path, *path != '\0' ? "." : "");
    if (key->kind == KS_KEY_SECTION && key->flags & KS_KEY_NAMED) {
        list_named_sections(stream, key, values, prefix);
        return;
    }
    if (!is_block(key)) {
        (void)fputs(prefix, stream);
        write_inline(stream, key, values);
        (void)fputc('\n', stream);
        return;
    }
    ks_append(prefix, sizeof prefix, "%s", key->name);
    for (const ks_key *member = key->members; member->name != NULL; member++) {
        ks_key_list_physics(stream, member, (const char *)values + key->offset, prefix);
    }
}
