#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "input/case/key_values.h"

enum { PATH_SIZE = 512 };

static void join_path(char joined[PATH_SIZE], const char *path, const char *name) {
    joined[0] = '\0';
    ks_append(joined, PATH_SIZE, "%s%s%s", path, *path != '\0' ? "." : "", name);
}

bool ks_section_has(const ks_section *section, const char *name) {
    return ks_node_member(section->node, name) != NULL;
}

void ks_section_error(const ks_section *section, const char *name, ks_error *error,
                      const char *format, ...) {
    char fault[KS_MESSAGE_SIZE], path[PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    join_path(path, section->path, name);
    const ks_node *member = ks_node_member(section->node, name);
    ks_node_error(member != NULL ? member : section->node, error, "%s: %s", path, fault);
}

/* Finds `name` one level too far out, or written with dots as after --set. */
static bool explain_misplaced(const ks_key *members, const ks_node *node, ks_error *error) {
    for (const ks_key *outer = members; outer->name != NULL; outer++) {
        for (const ks_key *key = outer->members; key != NULL && key->name != NULL; key++) {
            char path[PATH_SIZE];
            join_path(path, outer->name, key->name);
            if (strcmp(node->key, key->name) == 0 || strcmp(node->key, path) == 0) {
                ks_node_error(node, error,
                              "unknown key `%s`. Did you mean `%s`? In a file, that is `%s:` "
                              "indented under `%s:`",
                              node->key, path, key->name, outer->name);
                return true;
            }
        }
    }
    return false;
}

static bool check_known(const ks_key *members, const ks_node *node, const char *path,
                        ks_error *error) {
    ks_suggestion suggestion = {.typed = node->key};
    char known[1024] = "";
    for (const ks_key *key = members; key->name != NULL; key++) {
        if (strcmp(key->name, node->key) == 0) {
            return true;
        }
        ks_suggestion_offer(&suggestion, key->name);
        ks_append(known, sizeof known, "%s%s", key != members ? ", " : "", key->name);
    }
    char typed[PATH_SIZE], meant[PATH_SIZE];
    join_path(typed, path, node->key);
    join_path(meant, path, suggestion.best);
    if (explain_misplaced(members, node, error)) {
        return false;
    }
    if (node->kind == KS_NULL && strchr(node->key, ':') != NULL) {
        return ks_node_fail(node, error, "unknown key `%s`. Put a space after the colon", typed);
    }
    if (node->kind == KS_NULL && node->key[0] >= '0' && node->key[0] <= '9') {
        return ks_node_fail(node, error,
                            "%s: a comma cuts `%s` off its number. Use a decimal point", path,
                            node->key);
    }
    if (suggestion.best[0] != '\0') {
        return ks_node_fail(node, error, "unknown key `%s`. Did you mean `%s`?", typed, meant);
    }
    return ks_node_fail(node, error, "unknown key `%s`. The keys here are %s", typed, known);
}

static bool read_scalar(const ks_key *key, const ks_node *node, const char *path, void *value,
                        ks_error *error) {
    if (node->kind == KS_NULL) {
        return ks_node_fail(node, error,
                            "%s has no value. Give one, in quotes if it starts with #, or remove "
                            "the key",
                            path);
    }
    if (node->kind != KS_SCALAR) {
        return ks_node_fail(node, error, "%s takes a single value, not a %s", path,
                            node->kind == KS_LIST ? "list" : "mapping");
    }
    return ks_value_parse(key, node->text, value, error) ||
           ks_node_fail(node, error, "%s: %s", path, error->message);
}

static bool read_item(const ks_key *key, const ks_node *node, const char *path, char *value,
                      ks_error *error) {
    if (key->kind == KS_KEY_SECTION) {
        return ks_keys_read(key, node, path, value, error);
    }
    if (key->flags & KS_KEY_ALIKE && node->kind != KS_LIST) {
        bool ok = true;
        for (int i = 0; ok && i < key->length; i++) {
            ok = read_scalar(key, node, path, value + (size_t)i * ks_value_stride(key), error);
        }
        return ok;
    }
    bool is_auto =
        key->flags & KS_KEY_AUTO && node->kind == KS_SCALAR && strcasecmp(node->text, "auto") == 0;
    if (key->length > 0 && !is_auto &&
        (node->kind != KS_LIST || ks_node_count(node) != key->length)) {
        return ks_node_fail(node, error, "%s takes a list of %d values, as in [a, b%s]", path,
                            key->length, key->length > 2 ? ", c" : "");
    }
    if (node->kind != KS_LIST || (key->length == 0 && key->kind != KS_KEY_WORDS)) {
        return read_scalar(key, node, path, value, error);
    }
    for (const ks_node *part = node->first; part != NULL; part = part->next) {
        if (!read_scalar(key, part, path, value, error)) {
            return false;
        }
        value += key->length > 0 ? ks_value_stride(key) : 0;
    }
    return true;
}

static bool read_named(const ks_key *key, const ks_node *node, const char *path, char *values,
                       ks_error *error) {
    if ((node->kind != KS_MAPPING && node->kind != KS_NULL) ||
        ks_node_count(node) > key->capacity) {
        return ks_node_fail(node, error, "%s takes at most %d entries, as in {name: value}", path,
                            key->capacity);
    }
    ks_key of_value = *key;
    of_value.size -= KS_ITEM_NAME_SIZE;
    int *count = (int *)(values + key->presence);
    for (const ks_node *entry = node->first; entry != NULL; entry = entry->next) {
        char *item = values + key->offset + (size_t)(*count)++ * key->size;
        char item_path[PATH_SIZE];
        join_path(item_path, path, entry->key);
        if (entry->key[0] == '\0' || strlen(entry->key) >= KS_ITEM_NAME_SIZE) {
            return ks_node_fail(entry, error, "%s: give a name of 1 to %d bytes", item_path,
                                KS_ITEM_NAME_SIZE - 1);
        }
        ks_append(item, KS_ITEM_NAME_SIZE, "%s", entry->key);
        if (!read_item(&of_value, entry, item_path, item + KS_ITEM_NAME_SIZE, error)) {
            return false;
        }
    }
    return true;
}

static bool read_key(const ks_key *key, const ks_node *node, const char *path, char *values,
                     ks_error *error) {
    if (key->flags & KS_KEY_NAMED) {
        return read_named(key, node, path, values, error);
    }
    if (key->capacity == 0) {
        return read_item(key, node, path, values + key->offset, error);
    }
    if ((node->kind != KS_LIST && node->kind != KS_NULL) || ks_node_count(node) > key->capacity) {
        return ks_node_fail(node, error, "%s takes a list of at most %d items, as in [a, b]", path,
                            key->capacity);
    }
    int *count = (int *)(values + key->presence);
    for (const ks_node *item = node->first; item != NULL; item = item->next) {
        char item_path[PATH_SIZE] = "";
        ks_append(item_path, sizeof item_path, "%s.%d", path, *count + 1);
        if (!read_item(key, item, item_path, values + key->offset + (size_t)(*count)++ * key->size,
                       error)) {
            return false;
        }
    }
    return true;
}

static bool read_default(const ks_key *key, const ks_node *parent, const char *path, char *values,
                         ks_error *error) {
    if (key->flags & KS_KEY_REQUIRED) {
        return ks_node_fail(parent, error, "%s is missing. Add it, or give --set %s=...", path,
                            path);
    }
    if (key->kind == KS_KEY_SECTION && key->capacity == 0 && !(key->flags & KS_KEY_OPTIONAL)) {
        ks_node absent = {.source = parent->source, .line = parent->line};
        return read_key(key, &absent, path, values, error);
    }
    const char *fallback =
        key->fallback == NULL && key->flags & KS_KEY_AUTO ? "auto" : key->fallback;
    ks_pool pool = {0};
    ks_node *node = NULL;
    bool ok =
        fallback == NULL || (ks_document_parse_value(&pool, fallback, "default", &node, error) &&
                             read_key(key, node, path, values, error));
    ks_pool_release(&pool);
    return ok;
}

bool ks_keys_read(const ks_key *key, const ks_node *node, const char *path, void *values,
                  ks_error *error) {
    if (node->kind != KS_MAPPING && node->kind != KS_NULL) {
        return ks_node_fail(node, error, "%s must hold keys, such as `%s: ...`",
                            *path != '\0' ? path : "a case", key->members->name);
    }
    for (const ks_node *member = node->first; member != NULL; member = member->next) {
        if (!check_known(key->members, member, path, error)) {
            return false;
        }
    }
    for (const ks_key *member = key->members; member->name != NULL; member++) {
        char member_path[PATH_SIZE];
        join_path(member_path, path, member->name);
        const ks_node *given = ks_node_member(node, member->name);
        if (member->flags & KS_KEY_OPTIONAL) {
            *(bool *)((char *)values + member->presence) = given != NULL;
        }
        if (member->kind != KS_KEY_OTHER &&
            !(given != NULL ? read_key(member, given, member_path, values, error)
                            : read_default(member, node, member_path, values, error))) {
            return false;
        }
    }
    return key->finish == NULL || key->finish(&(ks_section){values, node, path}, error);
}
