/* Nothing in the yarn's energy says which way the fabric faces, and a minimiser lets it drift
 * round. Weak springs keep the mean of its wales along y, and where need be its mean plane as it
 * started. At rest they bear no force. */
#include "yarn/model.h"

/* For each stitch, in force scales and length scales: about as stiff as the fabric is in shear. */
static const double STIFFNESS = 2;

/* A neck stays in its own wale, wherever the head is carried. */
static ks_index neck_of(const ks_yarn *yarn, size_t stitch) {
    return yarn->stitches[stitch].first + yarn->marks[stitch].neck[KS_LEFT];
}

/* The necks of a cast-on and of a bind-off are drawn to one side, and say little of the wale. */
static double weight_of(const ks_yarn *yarn, size_t stitch) {
    const ks_loop loop = ks_graph_loop(&yarn->graph, ks_own_loop(yarn, stitch));
    return loop.head == KS_KNITTED && !ks_is_cast_on(&loop) ? 1 : 1.0 / 64;
}

enum { X, Y, Z, SQUARES, COUNT, WALE, COURSE, WALE_WALE, WALE_COURSE, COURSE_COURSE, SUMS };

static void find_means(const ks_yarn *yarn, double means[SUMS]) {
    ks_sum sums[SUMS] = {0};
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        ks_vec3 p = yarn->position[neck_of(yarn, i)];
        double wale = yarn->stitches[i].column;
        double course = yarn->stitches[i].row;
        const double terms[SUMS] = {p.x,  p.y,    p.z,         ks_dot(p, p),  1,
                                    wale, course, wale * wale, wale * course, course * course};
        const double weight = weight_of(yarn, i);
        for (int k = 0; k < SUMS; k++) {
            ks_sum_add(&sums[k], weight * terms[k]);
        }
    }
    ks_team_reduce(yarn->layout.team, sums, SUMS, NULL, 0);
    for (int k = 0; k < SUMS; k++) {
        means[k] = ks_sum_value(&sums[k]) / (k == COUNT ? 1 : ks_sum_value(&sums[COUNT]));
    }
}

bool ks_prepare_rotation_anchor(ks_yarn *yarn, ks_error *error) {
    if (ks_norm(yarn->scene.steadied_axes) == 0) {
        return true;
    }
    yarn->levers = KS_NEW(&yarn->pool, ks_lever, yarn->stitch_count);
    if (!ks_team_agree(yarn->layout.team, ks_pool_check(&yarn->pool, error), error)) {
        return false;
    }
    double mean[SUMS];
    find_means(yarn, mean);
    const ks_vec3 middle = {mean[X], mean[Y], mean[Z]};
    /* In a lopsided piece higher courses lie further to one side, and that is no lean. */
    const double slant = (mean[WALE_COURSE] - mean[WALE] * mean[COURSE]) /
                         (mean[WALE_WALE] - mean[WALE] * mean[WALE] + 1e-9);
    const double height = mean[COURSE_COURSE] - mean[COURSE] * mean[COURSE];
    const ks_material *m = &yarn->material;
    const double spread =
        mean[SQUARES] - ks_dot(middle, middle) + m->length_scale * m->length_scale;
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        ks_cell_points at = yarn->stitches[i];
        const double weight = weight_of(yarn, i);
        const double rise = at.row - mean[COURSE] - slant * (at.column - mean[WALE]);
        yarn->levers[i] =
            (ks_lever){ks_scale(ks_sub(yarn->position[neck_of(yarn, i)], middle), weight),
                       weight * rise * sqrt(spread / (height + 1))};
    }
    yarn->anchor_stiffness =
        STIFFNESS * m->force_scale * m->length_scale / (mean[COUNT] * spread * spread);
    return true;
}

/* Between plates the wales give the fabric's heading. With none they may roll up, so every
 * stitch's arm counts. */
ks_vec3 ks_turn_of_block(const ks_yarn *yarn, int owned, const ks_vec3 *position) {
    ks_vec3 turn = {0};
    for (size_t i = yarn->first_stitch[owned];
         yarn->levers != NULL && i < yarn->first_stitch[owned + 1]; i++) {
        ks_vec3 neck = position[neck_of(yarn, i)];
        ks_vec3 tilt = ks_cross(yarn->levers[i].arm, neck);
        tilt.z = ks_has_plates(&yarn->scene) ? yarn->levers[i].up_wale * neck.x : tilt.z;
        turn = ks_add(turn, tilt);
    }
    ks_vec3 axes = yarn->scene.steadied_axes;
    return (ks_vec3){turn.x * axes.x, turn.y * axes.y, turn.z * axes.z};
}

double ks_add_anchor_forces(const ks_yarn *yarn, ks_vec3 turn, ks_vec3 *force) {
    ks_vec3 torque = ks_scale(turn, yarn->anchor_stiffness);
    const double on_wales = ks_has_plates(&yarn->scene) ? torque.z : 0;
    const ks_vec3 on_arms = {torque.x, torque.y, torque.z - on_wales};
    for (size_t i = 0; yarn->levers != NULL && i < yarn->stitch_count; i++) {
        ks_vec3 *f = &force[neck_of(yarn, i)];
        *f = ks_add(*f, ks_cross(yarn->levers[i].arm, on_arms));
        f->x -= yarn->levers[i].up_wale * on_wales;
    }
    return ks_dot(turn, torque) / 2;
}
