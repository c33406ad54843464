/* Relaxing yarn without a run around it. */
#ifndef KS_TESTS_SWATCH_H
#define KS_TESTS_SWATCH_H

#include "solve/minimizer.h"
#include "yarn/model.h"

/* Steps from where the yarn is, until it converges or has made `limit` iterations. */
static inline bool relax_yarn(ks_yarn *yarn, int64_t limit, ks_error *error) {
    ks_system system = ks_yarn_system(yarn);
    ks_tolerances tolerances = ks_yarn_tolerances(1);
    ks_solver solver;
    if (!ks_minimizer_create(&solver, &system, yarn->position, &tolerances, error)) {
        return false;
    }
    bool ok = ks_solve(&solver, limit, error);
    solver.destroy(solver.self);
    return ok;
}

#endif
