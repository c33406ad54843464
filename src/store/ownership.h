/* Which files are a run's, and which a command may replace: docs/commands.md has the rule. A list
 * of inputs ends with NULL. No call here is collective, and none changes anything. */
#ifndef KS_STORE_OWNERSHIP_H
#define KS_STORE_OWNERSHIP_H

#include "base/atomic_file.h"

/* What a folder holds. Zeroed, no run. */
typedef struct ks_holdings {
    bool run;
    bool own_case;       /* case.yaml is the run's */
    bool edited_case;    /* it lacks a run's heading, or has comments that no run wrote */
    const char *design;  /* the chart or program of the run; NULL if case.yaml names none here */
    bool design_unknown; /* case.yaml is gone or spoilt, or has been made to name one elsewhere */
    bool users_design;   /* the design was here before the run, and is no copy */
} ks_holdings;

ks_holdings ks_holdings_of(const char *folder);

/* Whether `name`, which a run may give to its copy of a design, is this run's to replace. */
bool ks_holds_design_copy(const ks_holdings *holdings, const char *name);

/* Whether `mark` lies near the start of a file; or the file is empty or absent, and no loss. */
bool ks_bears_mark(const char *folder, const char *name, const char *mark);

bool ks_is_input(const char *folder, const char *name, const char *const *inputs);

/* Fails if writing `name` would replace an input, or a file that is there and not `ours`. */
bool ks_may_replace(const char *folder, const char *name, bool ours, const char *const *inputs,
                    ks_error *error);

/* The same for all that a run writes but its case and its design. */
bool ks_may_replace_results(const char *folder, const ks_holdings *holdings,
                            const char *const *inputs, ks_error *error);

/* For a file that the user named. Fails if it is an input, belongs to the run in `source` (or NULL)
 * or to one that it lies in, or is the chart from which the former was made. */
bool ks_may_write_file(const char *path, const char *source, const char *const *inputs,
                       ks_error *error);

#endif
