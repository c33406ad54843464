/* The `stitches` section: what each colour of the chart stands for. */
#ifndef KS_INPUT_CASE_ZONES_H
#define KS_INPUT_CASE_ZONES_H

#include <stdio.h>

#include "input/case/document.h"
#include "input/case/settings.h"
#include "input/chart.h"

/* Fills the chart's zones in the order written. */
bool ks_zones_read(const ks_node *stitches, ks_pool *pool, ks_chart *chart, ks_error *error);

/* Numbers the yarn that each of those zones names. */
bool ks_zones_find_yarns(const ks_node *stitches, const ks_settings *settings, ks_chart *chart,
                         ks_error *error);

/* If no zone gives a length, gives `length` to all that need one, and returns true. */
bool ks_zones_assume_length(ks_node *stitches, const char *length, ks_pool *pool);

void ks_zones_write(FILE *stream, const ks_chart *chart);
void ks_zones_list_physics(FILE *stream, const ks_chart *chart);

/* The key of the entry with this colour or name, or NULL unless there is just one. */
const char *ks_zones_find_key(const ks_node *stitches, const char *colour_or_name);

#endif
