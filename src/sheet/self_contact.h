/* Keeps a sheet from passing through itself, in two layers. Near points, edges and triangles push
 * each other a thickness apart, with friction. However hard they are jammed, a plane then stands
 * between each such pair and no particle's step may cross it, while a speed limit keeps farther
 * pairs from meeting. So a sheet that starts without crossings never gains one.
 *
 * Every call is collective. The last two move sheet->points, and leave its ghosts stale. */
#ifndef KS_SHEET_SELF_CONTACT_H
#define KS_SHEET_SELF_CONTACT_H

#include "sheet/near_pairs.h"

/* Zeroed, it is ready. It holds nothing that a checkpoint needs. */
typedef struct ks_self_contact {
    ks_near_pairs near;
    struct ks_touch *touches;
    size_t count, capacity;

    /* [near.particle_count] */
    struct ks_contact_room {
        ks_vec3 *moves;
        struct ks_push *pushes;
        double *softness, *cut;
    } room;
    size_t room_capacity;
    ks_pool pool, room_pool;
} ks_self_contact;

/* The farthest that a particle goes in one step. */
double ks_self_contact_stride(const ks_cloth *cloth);

/* Finds what touches at the start of a step. Overwrites sheet->points. */
bool ks_self_contact_find(ks_self_contact *contact, ks_sheet *sheet, const ks_vec3 *before,
                          ks_error *error);
void ks_self_contact_push(ks_self_contact *contact, ks_sheet *sheet);
void ks_self_contact_forbid_crossing(ks_self_contact *contact, ks_sheet *sheet);
void ks_self_contact_release(ks_self_contact *contact);

#endif
