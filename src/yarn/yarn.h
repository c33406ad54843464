/* A knitted fabric as a continuous elastic yarn, spread over a team of ranks. */
#ifndef KS_YARN_YARN_H
#define KS_YARN_YARN_H

#include "graph/knitting.h"
#include "solve/settling.h"
#include "yarn/material.h"
#include "yarn/scene.h"

typedef struct ks_yarn ks_yarn;

/* Finds the control points of unset jersey's relaxed loop, from the one before its first to the one
 * after the next loop's first. Set yarn rests in that shape. */
typedef bool ks_jersey_finder(const ks_material *material, double stitch_length, ks_vec3 *points,
                              ks_error *error);

typedef struct ks_yarn_plan {
    ks_graph graph; /* an endless one needs a team of one */
    ks_material material;
    ks_scene scene;
    ks_jersey_finder *find_jersey;
    int block_side; /* or 0 */
    bool has_mass;  /* for time stepping */
} ks_yarn_plan;

/* Collective. It lays the loops on the scene's start surface. Destroy it even after a failure. */
bool ks_yarn_create(ks_yarn **yarn, ks_team *team, const ks_yarn_plan *plan, ks_error *error);
void ks_yarn_destroy(ks_yarn *yarn); /* takes NULL */

/* The control points. In an endless fabric they are measured from their places in the lattice, and
 * one more at the end holds its pitches: the wale's, the course's, and a course's shear in x. */
ks_vec3 *ks_yarn_position(ks_yarn *yarn);

ks_system ks_yarn_system(ks_yarn *yarn);

/* The default test of convergence for yarn, with every tolerance multiplied by `scale`. */
ks_tolerances ks_yarn_tolerances(double scale);

/* Between solves, the loads and the gap may be changed here. */
ks_scene *ks_yarn_scene(ks_yarn *yarn);

/* Lays the same loops on another surface, as the start was. */
void ks_yarn_lay_on(const ks_yarn *yarn, ks_embedding surface, ks_vec3 *position);

/* Lends an array like the position, which inspections and the link check then overwrite and need
 * not allocate; or NULL. */
void ks_yarn_lend_room(ks_yarn *yarn, ks_vec3 *room);

/* Over the whole fabric. */
typedef struct ks_yarn_checks {
    double max_strain;
    double max_overlap; /* as a share of the core's diameter */
    double thickness;   /* along z, to the yarn's surface */
} ks_yarn_checks;

/* Collective. Describes the fabric at `position`; the knitting lasts until the next call.
 * `checks` may be NULL. */
bool ks_yarn_inspect(ks_yarn *yarn, const ks_vec3 *position, ks_knitting *knitting,
                     ks_yarn_checks *checks, ks_error *error);

/* The same with no contact forces, so that the lists of contacts stay as they are. */
bool ks_yarn_inspect_shape(ks_yarn *yarn, const ks_vec3 *position, ks_knitting *knitting,
                           ks_error *error);

enum { KS_MOST_DAMAGED_PLACES = 10 };

/* The loops whose holder no longer passes through them, and the lowest few of their places. */
typedef struct ks_damage {
    int64_t links_broken;
    int place_count;
    ks_place places[KS_MOST_DAMAGED_PLACES];
} ks_damage;

/* Collective. Judges by the geometry alone. */
bool ks_yarn_find_damage(ks_yarn *yarn, const ks_vec3 *position, ks_damage *damage,
                         ks_error *error);

#endif
