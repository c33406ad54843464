/* Gauss-Seidel sweeps over a sheet's links, colour by colour, so that the partition does not
 * matter. They work on sheet->points, whose ghosts must be fresh and stay so. Collective. */
#ifndef KS_SHEET_SWEEPS_H
#define KS_SHEET_SWEEPS_H

#include "sheet/sheet.h"

/* Puts the sheet where the stage starts it. */
void ks_sheet_lay_out(ks_sheet *sheet);

/* Restores each edge's length, and this share of each diagonal's. */
void ks_sheet_restore_lengths(ks_sheet *sheet, double diagonal_share);

/* Irons out creases that are a cell or two wide. */
void ks_sheet_smooth(ks_sheet *sheet);

/* Shortens the links of the first `colours` colours to this strain. */
void ks_sheet_limit_strain(ks_sheet *sheet, int colours, double strain);

/* The greatest strain among those links. */
double ks_sheet_greatest_strain(const ks_sheet *sheet, int colours);

/* Not collective. The greatest strain of an edge or diagonal at each owned particle. */
void ks_sheet_strains(const ks_sheet *sheet, float *strain);

#endif
