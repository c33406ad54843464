/* One rank's share of a particle sheet. A link or hinge that crosses to another rank is held by
 * both, and all lists are in an order fixed by global ids. So a particle meets its terms in the
 * same order on any rank count, and no force needs sending back. */
#ifndef KS_SHEET_SHEET_H
#define KS_SHEET_SHEET_H

#include "parallel/halo.h"
#include "sheet/stage.h"

/* A spring, or a distance to restore. */
typedef struct ks_link {
    ks_index first, second;
    double rest;
    float stiffness, stiffening; /* stretched by d, it pulls with stiffness d + stiffening d^3 */
    float buckling; /* the shortening at which it starts to bow, and pushes no harder */
} ks_link;

/* Resists the middle one of three particles in a line leaving the chord of the other two. */
typedef struct ks_hinge {
    ks_index before, middle, after;
    float share; /* of the chord, where the middle belongs */
    float stiffness;
    float turning; /* times the offset squared, 2 - 2 cos of the turn; 0 for a linear hinge */
} ks_hinge;

static inline ks_vec3 ks_hinge_offset(const ks_hinge *hinge, const ks_vec3 *points) {
    return ks_sub(points[hinge->middle],
                  ks_lerp(points[hinge->before], points[hinge->after], hinge->share));
}

/* Resists a cell's diagonals differing in length, and their midpoints parting. Unlike springs along
 * them, it does not also hold the cell flat. */
typedef struct ks_panel {
    ks_index corners[4];
    float shearing, twisting; /* the stiffnesses of those two differences, the first of squares */
} ks_panel;

/* No two links of one colour share a particle. The colours come in these groups, in this order. */
enum { KS_EDGE_COLOURS = 4, KS_EDGE_AND_SHEAR_COLOURS = 8, KS_LINK_COLOURS = 12 };

typedef struct ks_sheet {
    const ks_cloth *cloth;
    const ks_stage *stage;
    const ks_drape_settings *settings;
    ks_layout layout;
    uint64_t *filled; /* [blocks]: a bit for each site that has a particle */
    ks_halo *halo;
    ks_index owned, count; /* without and with ghosts */

    /* [count] */
    ks_site *sites;
    double *mass, *mobility; /* mobility is 1 / mass, or 0 where pinned */
    ks_vec3 *points;         /* room for positions with their ghosts */
    ks_vec3 *sums;           /* and for the moves of a Jacobi sweep */

    /* [owned] */
    ks_index (*corners)[4]; /* of the cell at each particle, where there is one */
    ks_index (*around)[4];  /* left, right, below and above; or else the particle itself */

    ks_link *links;
    size_t first_link[KS_LINK_COLOURS + 1];
    ks_hinge *hinges;
    ks_panel *panels;
    size_t hinge_count, panel_count;
    ks_pool pool;
} ks_sheet;

/* Whether its springs buckle, and panels stand for the diagonal ones. Bending springs work only as
 * struts, so a sheet that has them is a plain network of springs throughout. */
static inline bool ks_sheet_buckles(const ks_sheet *sheet) {
    return sheet->settings->method == KS_SPRINGS && sheet->settings->sheet.bending == 0;
}

/* Collective. Release it even after a failure. */
bool ks_sheet_create(ks_sheet *sheet, ks_team *team, const ks_stage *stage, ks_error *error);
void ks_sheet_release(ks_sheet *sheet);

/* -1 where there is no particle, or for an index, none that this rank holds. */
ks_id ks_sheet_id(const ks_sheet *sheet, ks_site site);
ks_index ks_sheet_index(const ks_sheet *sheet, ks_site site);

/* Collective. Copies the owned positions, unless NULL, to `points`, and refreshes its ghosts. */
void ks_sheet_share(ks_sheet *sheet, const ks_vec3 *position);

/* Puts the pinned particles of `points` where they are at this time. */
void ks_sheet_hold_pins(ks_sheet *sheet, double time);

/* Pushes the free particles of `points` clear of the obstacles: all of them, or with friction and
 * the positions `before` a step, the owned ones. */
void ks_sheet_clear_obstacles(ks_sheet *sheet, const ks_vec3 *before);

/* The links, hinges and panels, for ks_sheet_create. `by_id` lists all particles held. */
bool ks_sheet_connect(ks_sheet *sheet, const ks_index *by_id, ks_error *error);

#endif
