/* One piece: designs it, runs the design, and corrects it by what the run measured. */
#ifndef KS_STUDY_SIZE_SEARCH_H
#define KS_STUDY_SIZE_SEARCH_H

#include "design/resize.h"
#include "design/sections.h"
#include "study/size_run.h"

typedef struct ks_size_piece {
    char subfolder[2 * KS_CAPTION_SIZE], title[3 * KS_CAPTION_SIZE]; /* either may be empty */
    ks_piece_table table; /* with no rows, if there is none */
    ks_size_goal goal;

    /* A chart that is resized as a whole has one structure and no sections. A table of widths has
     * a body and perhaps a welt, and a table of sections has a structure for each row. */
    bool is_drafted;
    ks_structure **structures;
    int structure_count;
    ks_palette palette;
    ks_piece_goal sections;
    int fashioned_loops;
} ks_size_piece;

/* Collective. The structures have their gauges. It leaves the nearest design in the piece's folder,
 * with its schedule and program. If that is not near enough, it fails with the outcome written. */
bool ks_size_search(ks_trials *trials, const ks_case *given, const ks_size_piece *piece,
                    ks_size_outcome *outcome, ks_error *error);

#endif
