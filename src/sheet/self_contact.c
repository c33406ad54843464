#include "sheet/self_contact.h"

#include <string.h>

/* Shares of a pair's gap that it never comes closer than, and of the rest that one step may use. */
static const double HARD_CORE = 0.1;
static const double SAFE_SHARE = 0.9;

static const double CREEP = 10; /* a step's move, in units of what friction can take back */

/* A pair within reach, as it stood at the start of the step. */
typedef struct ks_touch {
    ks_index particles[4];
    int leading; /* how many of them are on the side that the normal points to */
    double weights[4];
    ks_vec3 normal;
    double gap, distance;
} touch;

/* What the touches do to one particle, as mass times distance. */
typedef struct ks_push {
    ks_vec3 impulse;
    double grip; /* the most that their friction could add */
} push;

double ks_self_contact_stride(const ks_cloth *cloth) {
    return 0.45 * ks_contact_reach(cloth, 0);
}

static bool make_room(ks_self_contact *contact, ks_error *error) {
    const size_t particles = (size_t)contact->near.particle_count;
    if (particles >= contact->room_capacity) {
        ks_pool *pool = &contact->room_pool;
        size_t count = contact->room_capacity = particles + particles / 4 + 1;
        ks_pool_release(pool);
        contact->room =
            (struct ks_contact_room){KS_NEW(pool, ks_vec3, count), KS_NEW(pool, push, count),
                                     KS_NEW(pool, double, count), KS_NEW(pool, double, count)};
    }
    contact->touches = ks_pool_reserve(&contact->pool, contact->touches, &contact->capacity,
                                       contact->near.count, sizeof(touch));
    return ks_pool_check(&contact->room_pool, error) && ks_pool_check(&contact->pool, error);
}

static void find_touches(ks_self_contact *contact, const ks_cloth *cloth) {
    ks_near_pairs *near = &contact->near;
    contact->count = 0;
    for (ks_near_pair *pair = near->pairs; pair != near->pairs + near->count; pair++) {
        const double travel = ks_near_pair_travel(near, pair);
        if (travel < pair->wake) {
            continue;
        }
        touch *found = &contact->touches[contact->count];
        ks_vec3 between =
            ks_closest_approach(pair->kind, near->points, pair->particles, found->weights);
        double distance = ks_norm(between);
        double reach = ks_contact_reach(cloth, pair->gap);
        pair->wake = travel + distance - 1.001 * reach;
        if (distance < reach && distance > 0) {
            memcpy(found->particles, pair->particles, sizeof found->particles);
            found->leading = (int)pair->kind;
            found->normal = ks_scale(between, 1 / distance);
            found->gap = pair->gap;
            found->distance = distance;
            contact->count++;
        }
    }
}

/* Adds the ghosts' values to their owners'. */
static void send_home(ks_self_contact *contact, const ks_sheet *sheet, void *values, int width) {
    double *owned = values;
    ks_halo_return_begin(contact->near.halo, owned + (size_t)sheet->owned * (size_t)width, width);
    ks_halo_return_end(contact->near.halo, owned);
}

/* All touches push at once. Sharing out each particle's mass among them keeps that from
 * overshooting, and conserves momentum. */
static void share_out_mass(ks_self_contact *contact, const ks_sheet *sheet) {
    const double rounder = ks_rounder(1);
    double *softness = contact->room.softness;
    memset(softness, 0, (size_t)contact->near.particle_count * sizeof *softness);
    for (size_t t = 0; t < contact->count; t++) {
        const touch *pair = &contact->touches[t];
        for (int k = 0; k < 4; k++) {
            softness[pair->particles[k]] += ks_quantise(fabs(pair->weights[k]), rounder);
        }
    }
    send_home(contact, sheet, softness, 1);
    for (ks_index i = 0; i < sheet->owned; i++) {
        softness[i] = sheet->mobility[i] * ks_max(softness[i], 1);
    }
    ks_near_pairs_fetch(&contact->near, sheet, softness, 1);
}

bool ks_self_contact_find(ks_self_contact *contact, ks_sheet *sheet, const ks_vec3 *before,
                          ks_error *error) {
    if (!ks_near_pairs_update(&contact->near, sheet, before, error) ||
        !ks_team_agree(sheet->layout.team, make_room(contact, error), error)) {
        return false;
    }
    find_touches(contact, sheet->cloth);
    share_out_mass(contact, sheet);
    return true;
}

/* The displacement of each particle so far in this step. */
static const ks_vec3 *share_moves(ks_self_contact *contact, const ks_sheet *sheet) {
    ks_vec3 *moves = contact->room.moves;
    for (ks_index i = 0; i < sheet->owned; i++) {
        moves[i] = ks_sub(sheet->points[i], contact->near.points[i]);
    }
    ks_near_pairs_fetch(&contact->near, sheet, moves, 3);
    return moves;
}

static void push_pair(const touch *pair, const struct ks_contact_room *room, double friction,
                      double rounder) {
    ks_vec3 slip = {0, 0, 0};
    double softness = 0;
    for (int k = 0; k < 4; k++) {
        slip = ks_add_scaled(slip, room->moves[pair->particles[k]], pair->weights[k]);
        softness += fabs(pair->weights[k]) * room->softness[pair->particles[k]];
    }
    double depth = pair->gap - pair->distance - ks_dot(slip, pair->normal);
    if (depth <= 0 || softness == 0) {
        return;
    }
    ks_vec3 move =
        ks_add_scaled(ks_friction_move(slip, pair->normal, friction * depth), pair->normal, depth);
    const ks_vec3 impulse = ks_scale(move, 1 / softness);
    const double grip = friction * depth / softness;
    for (int k = 0; k < 4; k++) {
        push *total = &room->pushes[pair->particles[k]];
        total->grip += ks_quantise(grip * fabs(pair->weights[k]), rounder);
        total->impulse.x += ks_quantise(impulse.x * pair->weights[k], rounder);
        total->impulse.y += ks_quantise(impulse.y * pair->weights[k], rounder);
        total->impulse.z += ks_quantise(impulse.z * pair->weights[k], rounder);
    }
}

/* One pass over the touches leaves a little of each slip, and a pile would creep for ever. So a
 * particle that is all but still is gripped against its own motion too. */
static ks_vec3 without_creep(ks_vec3 move, double grip) {
    bool creeps = ks_dot(move, move) < CREEP * CREEP * grip * grip;
    return creeps ? ks_add(move, ks_friction_move(move, (ks_vec3){0, 0, 0}, grip)) : move;
}

void ks_self_contact_push(ks_self_contact *contact, ks_sheet *sheet) {
    const double spacing = sheet->cloth->spacing;
    const double rounder =
        ks_rounder(sheet->cloth->materials->density * spacing * spacing * spacing / 100);
    push *pushes = contact->room.pushes;
    const ks_vec3 *moves = share_moves(contact, sheet);
    memset(pushes, 0, (size_t)contact->near.particle_count * sizeof *pushes);
    for (size_t t = 0; t < contact->count; t++) {
        push_pair(&contact->touches[t], &contact->room, sheet->settings->sheet.friction, rounder);
    }
    send_home(contact, sheet, pushes, KS_NEAR_HALO_WIDTH);
    for (ks_index i = 0; i < sheet->owned; i++) {
        if (contact->room.softness[i] > 0) {
            ks_vec3 move = ks_add_scaled(moves[i], pushes[i].impulse, sheet->mobility[i]);
            sheet->points[i] = ks_add(contact->near.points[i],
                                      without_creep(move, pushes[i].grip * sheet->mobility[i]));
        }
    }
}

/* Divides the room between the two sides of a pair by how far each wants to come, and adds to
 * `cut` the share of its move that each particle must give up. A sum is never less than the
 * greatest of its terms, and unlike that, it can be sent home. */
static void cut_moves(const touch *pair, const ks_vec3 *start, const ks_vec3 *moves, double *cut) {
    double height[4]; /* away from the other side */
    double fall[4];
    double front[2] = {INFINITY, INFINITY};
    double reached[2] = {INFINITY, INFINITY};
    for (int k = 0; k < 4; k++) {
        const int side = k >= pair->leading;
        const double sign = side == 0 ? 1 : -1;
        height[k] = sign * ks_dot(start[pair->particles[k]], pair->normal);
        fall[k] = -sign * ks_dot(moves[pair->particles[k]], pair->normal);
        front[side] = ks_min(front[side], height[k]);
        reached[side] = ks_min(reached[side], ks_min(height[k], height[k] - fall[k]));
    }
    const double room = SAFE_SHARE * ks_max(front[0] + front[1] - HARD_CORE * pair->gap, 0);
    const double wanted = (front[0] - reached[0]) + (front[1] - reached[1]);
    for (int k = 0; k < 4 && wanted > room; k++) {
        const int side = k >= pair->leading;
        double allowed = height[k] - front[side] + (front[side] - reached[side]) * room / wanted;
        if (fall[k] > allowed) {
            cut[pair->particles[k]] += ks_quantise(1 - allowed / fall[k], ks_rounder(1));
        }
    }
}

void ks_self_contact_forbid_crossing(ks_self_contact *contact, ks_sheet *sheet) {
    const ks_vec3 *start = contact->near.points;
    const ks_vec3 *moves = share_moves(contact, sheet);
    double *cut = contact->room.cut;
    memset(cut, 0, (size_t)contact->near.particle_count * sizeof *cut);
    for (size_t t = 0; t < contact->count; t++) {
        cut_moves(&contact->touches[t], start, moves, cut);
    }
    send_home(contact, sheet, cut, 1);
    const double stride = ks_self_contact_stride(sheet->cloth);
    for (ks_index i = 0; i < sheet->owned; i++) {
        double squared = ks_dot(moves[i], moves[i]);
        if (cut[i] > 0 || squared > stride * stride) {
            double kept = ks_clamp(1 - cut[i], 0, stride / sqrt(squared));
            sheet->points[i] = ks_add_scaled(start[i], moves[i], kept);
        }
    }
}

void ks_self_contact_release(ks_self_contact *contact) {
    ks_near_pairs_release(&contact->near);
    ks_pool_release(&contact->room_pool);
    ks_pool_release(&contact->pool);
}
