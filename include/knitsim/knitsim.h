/* The whole C API. The caller starts MPI and passes its communicator. A call that can fail returns
 * a status, the same on every rank, and fills a ks_error. Nothing prints unasked, or exits.
 * Numbers in files are written by printf, so LC_NUMERIC must be "C", as it is by default. */
#ifndef KNITSIM_KNITSIM_H
#define KNITSIM_KNITSIM_H

#include "knitsim/calibrate.h"
#include "knitsim/case.h"
#include "knitsim/drape.h"
#include "knitsim/error_bar.h"
#include "knitsim/program.h"
#include "knitsim/result.h"
#include "knitsim/run.h"
#include "knitsim/size.h"
#include "knitsim/status.h"
#include "knitsim/tensile.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of the library, as `0.1.0`. */
const char *ks_version(void);

#ifdef __cplusplus
}
#endif

#endif
