/* --wales A:B and --courses C:D. */
#ifndef KS_CLI_REGION_H
#define KS_CLI_REGION_H

#include "cli/cli.h"
#include "knitsim/result.h"

/* clang-format off */
#define CLI_REGION                                                                                 \
    {.name = "--wales", .value = "A:B", .help = "only wales A to B, counted from 1 at the left"},  \
    {.name = "--courses", .value = "C:D", .help = "only courses C to D, from 1 at the cast-on"}
/* clang-format on */

bool cli_region(const cli_call *call, ks_region *region, ks_error *error);

#endif
