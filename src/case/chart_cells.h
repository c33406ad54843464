/* Applies a case's chart.crop and chart.cell to its image. */
#ifndef KS_CASE_CHART_CELLS_H
#define KS_CASE_CHART_CELLS_H

#include "case/case.h"
#include "input/image/picture.h"

/* Gives a picture with a pixel a stitch, in the case's pool, and where those lie in the image.
 * Fills in both keys. If the image seems to be drawn otherwise it leaves a warning, even on
 * failure. */
bool ks_read_stitches(ks_case *loaded, ks_picture *picture, ks_cells *cells, ks_error *error);

#endif
