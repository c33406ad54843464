/* The index that ParaView opens: which files hold a series' frames, and what is in them. */
#ifndef KS_STORE_XDMF_H
#define KS_STORE_XDMF_H

#include "store/series.h"

/* Lists those of the series' frames that the reel has. Not collective. */
bool ks_xdmf_write(const ks_series *series, const ks_reel *reel, ks_error *error);

#endif
