/* Weil's hanging cloth: threads hang as catenaries between the pins and then between each other,
 * and a relaxation brings neighbours back to their distances. */
#ifndef KS_SHEET_CATENARY_H
#define KS_SHEET_CATENARY_H

#include "sheet/sheet.h"

/* Collective. Puts sheet->points on the threads. The stage needs a pin. */
void ks_catenary_hang(ks_sheet *sheet);

/* Collective. One round of the relaxation, from 0; returns the greatest strain of an edge. */
double ks_catenary_relax(ks_sheet *sheet, int64_t round);

#define KS_CATENARY_TOLERANCE 0.01

#endif
