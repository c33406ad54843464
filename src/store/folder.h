/* The names in a run's folder, and the only code that deletes from it. store/ownership.h
 * tells whether it may. No call here is collective. */
#ifndef KS_STORE_FOLDER_H
#define KS_STORE_FOLDER_H

#include <stdint.h>

#include "base/atomic_file.h"

#define KS_CASE_FILE "case.yaml"
#define KS_PROGRAM_FILE "program.k"
#define KS_SUMMARY_FILE "summary.json"
#define KS_HISTORY_FILE "history.csv"
#define KS_WIDTHS_FILE "widths.csv"
#define KS_OUTLINE_FILE "outline.svg"
#define KS_JOURNAL_FILE "trials.journal"
#define KS_SERIES_FILE "series.xdmf"
#define KS_LIGHT_SERIES_FILE "light.xdmf"
#define KS_MESH_FILE "frames/mesh.h5"
#define KS_LIGHT_MESH_FILE "light/mesh.h5"

/* All but the case, the design and the numbered files. It ends with NULL. */
extern const char *const KS_RUN_OUTPUTS[];

/* Frames are numbered from 0, and checkpoints by their iteration. */
typedef enum ks_numbered { KS_FRAMES, KS_CHECKPOINTS, KS_LIGHT_FRAMES } ks_numbered;

enum { KS_NUMBERED_NAME_SIZE = 48 };

/* Relative to the run's folder. */
void ks_numbered_name(char name[KS_NUMBERED_NAME_SIZE], ks_numbered kind, int64_t number);
bool ks_numbered_path(char path[KS_PATH_SIZE], const char *folder, ks_numbered kind, int64_t number,
                      ks_error *error);

bool ks_numbered_exists(const char *folder, ks_numbered kind, int64_t number);

/* The greatest number under `bound`, or -1. */
int64_t ks_numbered_before(const char *folder, ks_numbered kind, int64_t bound);

/* Deletes all but the numbers from `first` to `last`. */
void ks_numbered_keep(const char *folder, ks_numbered kind, int64_t first, int64_t last);

/* Renames it to *.damaged, where no run looks for it. */
void ks_numbered_set_aside(const char *folder, ks_numbered kind, int64_t number);

/* The same for the checkpoints after `last_good`. */
void ks_folder_set_aside(const char *folder, int64_t last_good);

bool ks_folder_holds(const char *folder, const char *name);
void ks_folder_delete(const char *folder, const char *name);

/* Whether a run has ended here, and left its results. */
bool ks_folder_holds_results(const char *folder);

/* Deletes an earlier run, but for its case and chart, which may be the new run's input. */
void ks_folder_clear(const char *folder);

/* Deletes what a killed run left of the files that it was writing. */
void ks_folder_sweep(const char *folder);

bool ks_folder_make_subfolder(const char *folder, ks_numbered kind, ks_error *error);

#endif
