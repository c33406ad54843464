/* The yarn's centre lines in Cem Yuksel's Binary Curve Collection format, for yarn renderers. */
#ifndef KS_EXPORT_BCC_H
#define KS_EXPORT_BCC_H

#include "store/result.h"

/* Not collective. Each strand is one open Catmull-Rom curve through its nodes. */
bool ks_bcc_write(const ks_result *result, ks_cell_range range, const char *path, ks_error *error);

#endif
