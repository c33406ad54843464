/* The case that `knitsim init` prints for a chart. */
#ifndef KS_CASE_CHART_DRAFT_H
#define KS_CASE_CHART_DRAFT_H

#include <stdio.h>

#include "base/error.h"

/* The case calls the image `name`. Appends to `warning`, and leaves write errors to ferror. */
bool ks_draft_chart_case(const char *path, const char *name, FILE *stream,
                         char warning[KS_MESSAGE_SIZE], ks_error *error);

#endif
