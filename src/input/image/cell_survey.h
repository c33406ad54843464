/* What an image's supposed cells hold, and what lies between them. */
#ifndef KS_INPUT_IMAGE_CELL_SURVEY_H
#define KS_INPUT_IMAGE_CELL_SURVEY_H

#include "input/image/picture.h"

typedef enum ks_ruling {
    KS_UNRULED,
    KS_RULED,       /* lines part the cells both ways */
    KS_PARTLY_RULED /* which no chart program draws */
} ks_ruling;

typedef struct ks_cell_survey {
    ks_ruling ruling;
    bool is_patchy;       /* lines part some cells of one colour, but not all */
    bool lines_are_grey;  /* most are grey, black or white, and unlike every cell */
    bool lines_are_paper; /* so a margin cannot be told from them */

    int colours;      /* those within the tolerance count as one; 0 if they are too many */
    bool is_tinted;   /* some did */
    bool has_paper;   /* a cell has the margin's colour */
    int blank_sides;  /* of the chart, along which all cells have it */
    int distinct[2];  /* columns and rows of cells that are unlike each other */
    int corners;      /* places where an outline between colours turns */
    bool is_diagonal; /* each row is the one before, moved by a cell */
} ks_cell_survey;

/* Colours with no more contrast than `tolerance` are alike. */
bool ks_survey_cells(const ks_picture *image, const ks_cells *cells, int tolerance,
                     ks_cell_survey *survey, ks_error *error);

#endif
