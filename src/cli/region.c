#include "cli/region.h"

static bool read_interval(const cli_call *call, const char *name, int *first, int *last,
                          ks_error *error) {
    const char *text = cli_text(call, name);
    if (text == NULL) {
        return true;
    }
    if (!ks_range_parse(text, first, last)) {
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
