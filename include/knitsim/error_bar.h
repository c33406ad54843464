/* How far a real fabric may be from its predicted size. docs/calibration.md gives the method. */
#ifndef KNITSIM_ERROR_BAR_H
#define KNITSIM_ERROR_BAR_H

#include <stdbool.h>
#include <stdint.h>

#include "knitsim/case.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ks_error_bar {
    double width, length; /* shares of the predicted size, either way; they hold nine in ten */
    bool calibrated;      /* every yarn in use has a calibration that holds for this case */
    uint64_t reserved[4];
} ks_error_bar;

/* Of every size that is predicted from the case. Not collective. */
ks_error_bar ks_case_error_bar(const ks_case *the_case);

#ifdef __cplusplus
}
#endif

#endif
