/* What a sheet is cut from: a lattice of particles, and the material of each cell between them.
 * Cell (c, r) has particle (c, r) at its bottom left. Every rank holds all of this, at two bytes a
 * cell for a knit and none for plain cloth. */
#ifndef KS_SHEET_CLOTH_H
#define KS_SHEET_CLOTH_H

#include <stdint.h>

#include "base/pool.h"
#include "input/case/drape_settings.h"

/* Indexes pairs of values: along a course, and up a wale. */
enum { KS_ACROSS, KS_UP };

typedef struct ks_cloth_material {
    double cell[2]; /* a cell's width and height at rest */
    double density, stiffness[2], shear, rigidity[2];
    double stiffening[2]; /* stretched by e, the stiffness grows by this times e^2 */
} ks_cloth_material;

/* Peirce's: the scale on which the material droops under its weight on Earth. */
double ks_bending_length(const ks_cloth_material *material, int axis);

typedef struct ks_cloth {
    int columns, rows;  /* of particles */
    bool wraps;         /* a tube, whose columns are a multiple of 4 */
    int wales, courses; /* of the chart that it stands for; 0 for plain cloth */
    double thickness;
    ks_cloth_material *materials;
    int16_t *cells; /* each cell's material, or -1 where it is cut away; NULL if all are 0 */

    /* From ks_cloth_lay_flat. */
    double *x, *y;        /* [cells across + 1], [rows]: the flat pattern, centred on 0 */
    double spacing;       /* the shortest side of any cell */
    double cell_diagonal; /* the longest */
    double frequency;     /* in rad/s, of the stiffest ripple that the lattice can hold */
    ks_pool pool;
} ks_cloth;

typedef struct ks_site {
    int column, row;
} ks_site;

/* A cell's corners are numbered 0 1 along its bottom and 2 3 along its top. */
static const int KS_CELL_TRIANGLES[2][3] = {{0, 1, 3}, {0, 3, 2}};

static inline ks_site ks_site_plus(ks_site site, int columns, int rows) {
    return (ks_site){site.column + columns, site.row + rows};
}

static inline ks_site ks_cell_corner(ks_site cell, int corner) {
    return ks_site_plus(cell, corner % 2, corner / 2);
}

static inline int ks_cloth_cells_across(const ks_cloth *cloth) {
    return cloth->wraps ? cloth->columns : cloth->columns - 1;
}

static inline double ks_cloth_diagonal(const ks_cloth *cloth) {
    return 2 * hypot(cloth->x[0], cloth->y[0]);
}

/* Brings a site that is up to a turn outside a tube back onto it. */
static inline ks_site ks_cloth_wrap(const ks_cloth *cloth, ks_site site) {
    if (cloth->wraps) {
        site.column = (site.column + cloth->columns) % cloth->columns;
    }
    return site;
}

/* NULL outside the cloth. */
const ks_cloth_material *ks_cloth_cell(const ks_cloth *cloth, ks_site cell);
bool ks_cloth_has_particle(const ks_cloth *cloth, ks_site site);

/* Sets the lattice for a piece of this width and length, with cells no smaller than `finest`
 * unless the settings give the counts. */
void ks_cloth_choose_lattice(ks_cloth *cloth, const ks_sheet_settings *settings,
                             const double size[2], double finest);

/* Replaces the values that the settings give. */
void ks_cloth_material_override(ks_cloth_material *material, const ks_sheet_settings *settings);

/* Over the cells that are not cut away; `cell` and `stiffening` stay 0. */
ks_cloth_material ks_cloth_mean_material(const ks_cloth *cloth);

/* The last step in making a cloth. */
bool ks_cloth_lay_flat(ks_cloth *cloth, ks_error *error);

/* The width or girth of plain cloth, and its length. */
void ks_cloth_plain_size(const ks_sheet_settings *settings, bool tube, double size[2]);

/* A rectangle or a tube of one material. Release it even after a failure. */
bool ks_cloth_make_plain(ks_cloth *cloth, const ks_sheet_settings *settings, bool tube,
                         ks_error *error);
void ks_cloth_release(ks_cloth *cloth);

#endif
