/* A draped sheet's smooth surface as a mesh, and as a picture with what it rests on. */
#ifndef KS_EXPORT_SHEET_EXPORT_H
#define KS_EXPORT_SHEET_EXPORT_H

#include "draped/draped.h"
#include "export/export.h"
#include "export/mesh.h"
#include "export/picture.h"

enum { KS_SHEET_COLOUR = 0xc8553d };

/* For each particle, by rows: how far the smooth surface may leave the particles' own triangles
 * near it without meeting itself. NULL on failure. */
const double *ks_sheet_clearance(const ks_draped *draped, ks_pool *pool, ks_error *error);

/* Not collective. Each cell becomes `pieces` x `pieces` quads; 1 gives the particles' own mesh. */
bool ks_sheet_mesh_write(const ks_draped *draped, int pieces, const char *path,
                         ks_mesh_format format, ks_error *error);

/* In a drape z is up. The face is the view from -y, a little to the right and above. */
ks_camera ks_sheet_camera(ks_view view, int pixels);

/* These two are collective. */
bool ks_sheet_picture_write(ks_team *team, const ks_draped *draped, ks_view view, int pixels,
                            const char *path, ks_error *error);

bool ks_export_sheet(const ks_export_job *job, const char *folder, ks_error *error);

/* A point of the smooth surface, on a lattice with `pieces` steps to a cell's side. It keeps within
 * `clearance` of the flat triangles, and its facets keep out of the obstacles. */
ks_vec3 ks_sheet_drawn_point(const ks_draped *draped, const double *clearance, int pieces,
                             ks_site fine, ks_vec3 *normal);

#endif
