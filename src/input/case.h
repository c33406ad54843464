/* A case: a YAML file, the chart it names, and overrides from the command line. */
#ifndef KS_INPUT_CASE_H
#define KS_INPUT_CASE_H

#include "base/pool.h"
#include "input/chart.h"
#include "input/settings.h"

typedef struct ks_case {
    const char *path; /* of the case file, for messages */
    ks_settings settings;
    ks_chart chart;
    ks_pool pool;
} ks_case;

#endif
