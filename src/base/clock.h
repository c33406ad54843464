#ifndef KS_BASE_CLOCK_H
#define KS_BASE_CLOCK_H

#include <time.h>

/* Wall-clock seconds since some fixed moment. It needs no MPI and never runs backward. */
static inline double ks_clock(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
