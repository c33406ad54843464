/* Weighs whether cells that fit an image were drawn, or are knitted blocks. */
#ifndef KS_INPUT_IMAGE_EVIDENCE_H
#define KS_INPUT_IMAGE_EVIDENCE_H

#include "input/image/cell_survey.h"
#include "input/image/drawing.h"
#include "input/image/lattice.h"

/* For cells that are each of one colour. `shows_its_ends` if a grid stands out from the margin. */
ks_drawing ks_judge_cells(const ks_picture *image, const ks_lattice *lattice,
                          const ks_cell_survey *survey, bool shows_its_ends);

/* For a grid, whatever its cells hold. */
ks_drawing ks_judge_lines(const ks_lattice *lattice);

#endif
