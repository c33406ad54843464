/* A run's design as a knitout program. */
#ifndef KS_EXPORT_KNITOUT_H
#define KS_EXPORT_KNITOUT_H

#include "export/export.h"

/* Collective. Writes the program that knits the folder's chart, or copies the one that it ran. */
bool ks_export_knitout(const ks_export_job *job, const char *folder, ks_error *error);

#endif
