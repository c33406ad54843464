#include "cli/region.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

/* Returns what follows a number from 1 up, or NULL if there is none. */
static const char *read_place(const char *text, int *place) {
    char *rest = NULL;
    long long number = isdigit((unsigned char)*text) ? strtoll(text, &rest, 10) : 0;
    if (number < 1 || number > INT_MAX) {
        return NULL;
    }
    *place = (int)number;
    return rest;
}

static bool read_interval(const cli_call *call, const char *name, int *first, int *last,
                          ks_error *error) {
    const char *text = cli_text(call, name);
    if (text == NULL) {
        return true;
    }
    const char *rest = read_place(text, first);
    *last = *first;
    if (rest != NULL && *rest == ':') {
        rest = read_place(rest + 1, last);
    }
    if (rest == NULL || *rest != '\0' || *first > *last) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s %s: give the first and the last, counted from 1, as in %s 13:72", name,
                       text, name);
    }
    return true;
}

bool cli_region(const cli_call *call, ks_region *region, ks_error *error) {
    *region = (ks_region){0};
    return read_interval(call, "--wales", &region->first_wale, &region->last_wale, error) &&
           read_interval(call, "--courses", &region->first_course, &region->last_course, error);
}
