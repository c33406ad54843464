/* The yarn's surface: a circle swept along each strand, and closed at both ends. */
#ifndef KS_EXPORT_TUBES_H
#define KS_EXPORT_TUBES_H

#include "export/mesh.h"
#include "knitsim/result.h"
#include "store/result.h"

typedef struct ks_tube_style {
    int sides, rings; /* around the yarn, and along each segment */
    ks_frames frames;
} ks_tube_style;

/* Not collective. */
bool ks_tubes_write(const ks_result *result, ks_cell_range range, ks_tube_style style,
                    ks_mesh_format format, const char *path, ks_error *error);

#endif
