/* The inside of a ks_yarn, for the files of this folder and their tests. */
#ifndef KS_YARN_MODEL_H
#define KS_YARN_MODEL_H

#include "contact/neighbourhood.h"
#include "graph/numbering.h"
#include "parallel/halo.h"
#include "route/loop_path.h"
#include "yarn/patch.h"
#include "yarn/yarn.h"

typedef struct ks_pin {
    ks_index first;
    int32_t count;
    ks_vec3 target; /* of the points' mean */
} ks_pin;

/* A stitch's place among them all at the start: in space, and along its wale. */
typedef struct ks_lever {
    ks_vec3 arm;
    double up_wale;
} ks_lever;

struct ks_yarn {
    ks_graph graph;
    ks_material material;
    ks_scene scene;
    ks_jersey_finder *find_jersey;
    ks_layout layout;
    ks_numbering numbering;
    ks_vec3 *position;

    /* This rank's stitches, in the order of their points. */
    size_t stitch_count;
    size_t *first_stitch; /* of each owned block, and the end */
    ks_cell_points *stitches;
    ks_landmarks *marks;
    ks_cell_position *mesh_positions; /* of each point */
    ks_lever *levers;                 /* of each stitch; or NULL */
    double anchor_stiffness;
    ks_set_loop *set_loops; /* or NULL, for unset yarn */
    ks_pin *pins;
    size_t pin_count;

    /* What contact search has found. None of it affects a result. */
    ks_item *items; /* the stitches' boxes when the fringes were chosen */
    bool fringes_stale;
    double drift_weight;
    ks_patch *patches;
    ks_halo *halo;
    ks_vec3 *ghost_position, *ghost_velocity, *ghost_force;
    float *ghost_direction;
    ks_pool ghost_pool;
    ks_workspace work;

    double tautness; /* stretching energy over that of bending and contact, when last evaluated */
    struct ks_preconditioner *preconditioner;
    struct ks_mass *mass;
    ks_vec3 *lent_room;
    ks_pool inspection_pool;
    ks_pool pool;
};

/* Of this rank's `number`th loop. Those of one place follow each other. */
static inline ks_loop_id ks_own_loop(const ks_yarn *yarn, size_t number) {
    const ks_cell_points *own = &yarn->stitches[number];
    ks_loop_id id = {own->column, own->row, 0};
    for (; own > yarn->stitches && own[-1].column == id.wale && own[-1].row == id.course; own--) {
        id.index++;
    }
    return id;
}

/* Collective. Brings `ghost_position` up to date. */
static inline void ks_fetch_ghosts(ks_yarn *yarn, const ks_vec3 *position) {
    ks_halo_fetch(yarn->halo, (const double *)position, (double *)yarn->ghost_position, 3);
}

/* The point that holds an endless fabric's pitches. */
static inline ks_index ks_pitch_point(const ks_yarn *yarn) {
    return yarn->layout.point_count - 1;
}

static inline ks_vec3 ks_lattice_point(ks_vec3 pitch, double across, double up) {
    return (ks_vec3){across * pitch.x + up * pitch.z, up * pitch.y, 0};
}

/* Where point `index` of an endless fabric is, in the image of its stitch at `place`. */
static inline ks_vec3 ks_endless_point(const ks_yarn *yarn, const ks_vec3 *position, ks_place place,
                                       ks_index index) {
    ks_cell_position within = yarn->mesh_positions[index];
    return ks_add(position[index], ks_lattice_point(position[ks_pitch_point(yarn)],
                                                    place.wale + (double)within.across,
                                                    place.course + (double)within.up));
}

/* knit.c: lists the stitches and lays their points on the start surface. */
bool ks_knit_stitches(ks_yarn *yarn, ks_error *error);

/* supports.c: for a unit length of yarn. */
double ks_obstacle_stiffness(const ks_material *material, const ks_scene *scene);

/* set.c */
bool ks_prepare_set(ks_yarn *yarn, ks_error *error);

/* rotation_anchor.c: keeps the wales along y. Collective; then a block's share of the fabric's
 * turn, which the last call takes in total, to add its forces and return its energy. */
bool ks_prepare_rotation_anchor(ks_yarn *yarn, ks_error *error);
ks_vec3 ks_turn_of_block(const ks_yarn *yarn, int owned, const ks_vec3 *position);
double ks_add_anchor_forces(const ks_yarn *yarn, ks_vec3 turn, ks_vec3 *force);

/* patch.c. Collective. Builds every patch with the given fringes, or with none, and their halo. */
bool ks_build_patches(ks_yarn *yarn, const ks_neighbourhood *fringes, ks_error *error);

/* ghost_loops.c: how much the motion of a patch as a whole counts against its fringe, from 0 to 1.
 */
double ks_drift_weight(const ks_yarn *yarn);

/* ghost_loops.c. Collective. Searches space for each block's fringe. */
bool ks_choose_fringes(ks_yarn *yarn, const ks_vec3 *position, ks_error *error);

/* gather_scatter.c: takes a patch in hand, once its ghosts have arrived, and hands its forces back.
 */
void ks_gather_patch(ks_yarn *yarn, const ks_patch *patch, const ks_vec3 *position);
void ks_gather_velocities(ks_yarn *yarn, const ks_patch *patch, const ks_vec3 *velocity);
void ks_scatter_forces(const ks_yarn *yarn, const ks_patch *patch, ks_vec3 *force);

/* Brings the lists of the patch in hand up to date, or marks the fringes stale. */
bool ks_update_pairs(ks_yarn *yarn, int owned, ks_error *error);

/* forces.c, precondition/, step_limit.c: the calls of ks_system. */
bool ks_yarn_forces(void *model, double time, const ks_vec3 *position, const ks_vec3 *velocity,
                    ks_vec3 *force, ks_evaluation *evaluation, ks_error *error);
bool ks_prepare_preconditioner(ks_yarn *yarn, ks_error *error);
void ks_release_preconditioner(ks_yarn *yarn);
void ks_yarn_precondition(void *model, const ks_vec3 *force, float *pull);
double ks_yarn_relative_motion(void *model, const float *direction, double enough);
double ks_yarn_closing_share(void *model, const float *direction); /* straight after that */

#endif
