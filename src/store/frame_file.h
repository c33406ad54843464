/* The two kinds of HDF5 file in frames/: the mesh that all frames share, and one for each frame.
 * Both calls are collective, and a failure is agreed. Neither waits for the disk. */
#ifndef KS_STORE_FRAME_FILE_H
#define KS_STORE_FRAME_FILE_H

#include "store/frame.h"

typedef struct ks_mesh_size {
    int64_t cells;   /* polylines or faces */
    int64_t entries; /* of the topology */
} ks_mesh_size;

bool ks_mesh_write(const ks_frame *frame, const char *path, ks_mesh_size *size, ks_error *error);

bool ks_frame_write(const ks_frame *frame, const char *path, const ks_progress *progress,
                    ks_error *error);

#endif
