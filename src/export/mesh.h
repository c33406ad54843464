/* Streams a coloured triangle mesh of any size to a file. No call is collective. */
#ifndef KS_EXPORT_MESH_H
#define KS_EXPORT_MESH_H

#include <stdint.h>

#include "base/atomic_file.h"
#include "base/vec3.h"

/* A binary .ply colours its vertices. An .obj colours its triangles, from an .mtl beside it. */
typedef enum ks_mesh_format { KS_MESH_OBJ, KS_MESH_PLY } ks_mesh_format;

enum { KS_MESH_PALETTE = 512 };

typedef struct ks_mesh {
    ks_mesh_format format;
    ks_atomic_file file;
    ks_atomic_file beside; /* the .mtl, or a .ply's triangles until its vertices are all out */
    int64_t vertex_count, triangle_count;
    uint32_t palette[KS_MESH_PALETTE], colour;
    int palette_count;
} ks_mesh;

/* After a success, end with exactly one of commit and discard. */
bool ks_mesh_open(ks_mesh *mesh, const char *path, ks_mesh_format format, ks_error *error);
bool ks_mesh_commit(ks_mesh *mesh, ks_error *error);
void ks_mesh_discard(ks_mesh *mesh);

/* Returns the vertex's number: they count up from 0. Colours are 0xrrggbb. */
int64_t ks_mesh_add_vertex(ks_mesh *mesh, ks_vec3 position, ks_vec3 normal, uint32_t colour);

/* Of vertices already added, anticlockwise as seen from outside. */
void ks_mesh_add_triangle(ks_mesh *mesh, int64_t a, int64_t b, int64_t c, uint32_t colour);

#endif
