#include "export/sheet_export.h"

#include <string.h>

/* Two rows of the fine lattice at a time, so memory does not grow with the mesh. */
typedef struct mesher {
    const ks_draped *draped;
    ks_mesh mesh;
    const double *clearance;
    int pieces, columns;
    int64_t *numbers[2]; /* 1 + each vertex's number, or 0 before its first use */
} mesher;

static int64_t vertex_at(mesher *out, ks_site fine) {
    fine.column %= out->columns;
    int64_t *number = &out->numbers[fine.row % 2][fine.column];
    if (*number == 0) {
        ks_vec3 normal;
        ks_vec3 p = ks_sheet_drawn_point(out->draped, out->clearance, out->pieces, fine, &normal);
        *number = 1 + ks_mesh_add_vertex(&out->mesh, p, normal, KS_SHEET_COLOUR);
    }
    return *number - 1;
}

static void add_row(mesher *out, int row) {
    const ks_draped *draped = out->draped;
    const bool *has_cell = draped->has_cell + (size_t)(row / out->pieces) * draped->surface.columns;
    memset(out->numbers[(row + 1) % 2], 0, (size_t)out->columns * sizeof(int64_t));
    for (ks_site quad = {0, row}; quad.column < out->columns; quad.column++) {
        for (int half = 0; half < 2 && has_cell[quad.column / out->pieces]; half++) {
            int64_t numbers[3];
            for (int k = 0; k < 3; k++) {
                numbers[k] = vertex_at(out, ks_cell_corner(quad, KS_CELL_TRIANGLES[half][k]));
            }
            ks_mesh_add_triangle(&out->mesh, numbers[0], numbers[1], numbers[2], KS_SHEET_COLOUR);
        }
    }
}

bool ks_sheet_mesh_write(const ks_draped *draped, int pieces, const char *path,
                         ks_mesh_format format, ks_error *error) {
    ks_pool pool = {0};
    mesher out = {.draped = draped, .pieces = pieces};
    out.columns = draped->surface.columns * out.pieces;
    out.numbers[0] = KS_NEW(&pool, int64_t, out.columns);
    out.numbers[1] = KS_NEW(&pool, int64_t, out.columns);
    out.clearance = ks_sheet_clearance(draped, &pool, error);
    bool ok = out.clearance != NULL && ks_mesh_open(&out.mesh, path, format, error);
    if (ok) {
        for (int row = 0; row < (draped->surface.rows - 1) * out.pieces; row++) {
            add_row(&out, row);
        }
        ok = ks_mesh_commit(&out.mesh, error);
    }
    ks_pool_release(&pool);
    return ok;
}
