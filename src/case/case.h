/* A case: a YAML file, the chart or program that it names, and overrides from the command line. */
#ifndef KS_CASE_CASE_H
#define KS_CASE_CASE_H

#include <stdio.h>

#include "base/pool.h"
#include "input/case/settings.h"
#include "input/chart.h"
#include "knitsim/case.h"
#include "parallel/node_copy.h"

/* How a case is loaded. Zeroed, it is as the file says. */
typedef struct ks_case_manner {
    const char *assumed_length; /* of every stitch, if the case gives none; or NULL */
    double from, to;            /* if set, a stitch of the one length becomes the other */
    bool unknitted;             /* no loops are laid out */
} ks_case_manner;

struct ks_case {
    const char *path;               /* of the case file, for messages */
    const struct ks_node *document; /* with the overrides applied */
    bool overridden;
    ks_settings settings;
    ks_chart chart;                /* zeroed in a case that has none; only zones that it uses */
    const char *design_path;       /* of the image or program, from the working directory */
    ks_pool loop_pool;             /* behind chart.loops, on a team of one */
    ks_node_copy shared_loops;     /* the same, on a team of several */
    bool unknitted;                /* it was loaded without chart.loops */
    char warning[KS_MESSAGE_SIZE]; /* for rank 0 to print, if not empty */
    uint64_t drape_hash;           /* of the sheet that a run starts from, or 0 */
    const char *assumed_length;    /* of every stitch, if a draft gives none; or NULL */
    double scaled_from, scaled_to; /* as in ks_case_manner */
    ks_pool pool;
};

/* Collective; only rank 0 opens files. `overrides` are KEY=VALUE texts that end with NULL, or NULL.
 * After a failure there is nothing to release. */
bool ks_case_load(ks_team *team, const char *path, const char *const *overrides, ks_case *loaded,
                  ks_error *error);

bool ks_case_load_as(ks_team *team, const char *path, const char *const *overrides,
                     ks_case_manner manner, ks_case *loaded, ks_error *error);

/* The same for those who only read a program or write one. No loops are laid out. */
bool ks_case_load_unknitted(ks_team *team, const char *path, const char *const *overrides,
                            ks_case *loaded, ks_error *error);

/* The same from text that every rank holds. `path` names it, and places a relative chart.image. */
bool ks_case_parse(ks_team *team, const char *text, size_t size, const char *path,
                   const char *const *overrides, ks_case *loaded, ks_error *error);

/* Reads the settings again, with yarn.first_release set before any key is. The chart stays, and
 * nothing is allocated, so this may be done to a shallow copy. Not collective. */
bool ks_case_read_as_first_release(ks_case *loaded, ks_error *error);

void ks_case_release(ks_case *loaded);

/* A case may leave out chart, yarn and stitches if it has a section that needs none of them. */
bool ks_case_require_fabric(const ks_case *loaded, ks_error *error);

/* For a `job`, such as "`knitsim size`", that works from a chart's pixels alone. */
bool ks_case_require_chart(const ks_case *loaded, const char *job, ks_error *error);

/* The same for one that also knows only one yarn, but to which fashioned edges are no matter. */
bool ks_case_require_plain_chart(const ks_case *loaded, const char *job, ks_error *error);

/* The length that others are in proportion to: program.length, or else the longest loop's. */
double ks_case_stitch_length(const ks_case *loaded);

/* YAML with every default filled in, which reads back to the same bits. It names `image`. */
void ks_case_write(FILE *stream, const ks_case *loaded, const char *image);

/* On one rank: what a run's folder calls its copy of the design. NULL if the case has none. */
const char *ks_design_name(const ks_case *loaded);

/* On one rank: copies the design to `name` in a folder, unless that holds the same already. */
bool ks_case_copy_design(const ks_case *loaded, const char *folder, const char *name,
                         ks_error *error);

/* The comments by which a run's case.yaml is known, and says that its design is no copy. */
#define KS_CASE_HEADING "# The case as knitsim "
#define KS_USERS_DESIGN_NOTE                                                                       \
    "# Its chart or program was here before the run, and is never replaced."

/* On one rank: replaces case.yaml, and the copy of its design, in an existing folder. */
bool ks_case_save(const ks_case *loaded, const char *folder, bool users_design, ks_error *error);

/* What a resumed run must not change, as `name: value` lines in `pool`. NULL if out of memory. */
char *ks_case_physics(const ks_case *loaded, ks_pool *pool);

/* Compares two such texts. A key that is newer than `before` counts there as the value that gives
 * the older behaviour. The error lists what changed; the caller adds where, and the remedy. */
bool ks_case_same_physics(const char *before, const char *now, ks_error *error);

#endif
