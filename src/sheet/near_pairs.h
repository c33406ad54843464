/* The points, edges and triangles of a sheet that may soon touch. The list has a skin, and is kept
 * until the sheet has deformed by that much. Each pair is listed on one rank. */
#ifndef KS_SHEET_NEAR_PAIRS_H
#define KS_SHEET_NEAR_PAIRS_H

#include "contact/box_pairs.h"
#include "contact/neighbourhood.h"
#include "sheet/cell_pairs.h"
#include "sheet/sheet.h"

/* Zeroed, it is ready. */
typedef struct ks_near_pairs {
    ks_near_pair *pairs;
    size_t count;

    /* The pairs' particles are the owned ones, then the ghosts of this halo. */
    ks_halo *halo;
    ks_index particle_count;
    ks_vec3 *points;
    double *travelled;

    ks_vec3 *listed_at, *ghosts_were;
    size_t capacity;
    ks_neighbourhood neighbourhood;
    ks_box_pairs boxes;
    ks_pool pool, list_pool;
} ks_near_pairs;

enum { KS_NEAR_HALO_WIDTH = 4 };

/* Within this distance a pair that keeps `gap` is in contact. */
static inline double ks_contact_reach(const ks_cloth *cloth, double gap) {
    return ks_max(1.2 * gap, 0.24 * cloth->spacing);
}

/* Collective. Brings `points` to these positions, and lists the pairs anew if that is due. */
bool ks_near_pairs_update(ks_near_pairs *near, ks_sheet *sheet, const ks_vec3 *position,
                          ks_error *error);
void ks_near_pairs_release(ks_near_pairs *near);

/* Collective. Refreshes the ghosts in an array of `width` doubles a particle. */
void ks_near_pairs_fetch(ks_near_pairs *near, const ks_sheet *sheet, void *values, int width);

static inline double ks_near_pair_travel(const ks_near_pairs *near, const ks_near_pair *pair) {
    const double *travelled = near->travelled;
    const ks_index *i = pair->particles;
    return travelled[i[0]] + travelled[i[1]] + travelled[i[2]] + travelled[i[3]];
}

#endif
