/* Choices made for eight samples at once. A mask is the result of a comparison. */
#ifndef KS_EXPORT_LANES_H
#define KS_EXPORT_LANES_H

#include "base/wide.h"

KS_KERNEL ks_wide ks_choose(ks_wide_bits mask, ks_wide chosen, ks_wide otherwise) {
    return (ks_wide)((mask & (ks_wide_bits)chosen) | (~mask & (ks_wide_bits)otherwise));
}

KS_KERNEL void ks_store_where(void *to, ks_wide_bits mask, ks_wide value) {
    ks_store(to, ks_choose(mask, value, ks_load(to)));
}

#endif
