/* Inside the library a call that can fail returns false and fills a ks_error, so that steps chain
 * with &&. */
#ifndef KS_BASE_ERROR_H
#define KS_BASE_ERROR_H

#include <stdbool.h>

#include "knitsim/status.h"

void ks_error_set(ks_error *error, ks_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `return ks_fail(error, status, format, ...)`. A macro, so that analysers see the false. */
#define ks_fail(...) (ks_error_set(__VA_ARGS__), false)

#endif
