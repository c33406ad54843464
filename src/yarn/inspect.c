/* Describes the yarn for output: its nodes, what it bears at each, and the worst of that. */
#include "yarn/kernels.h"
#include "yarn/lanes.h"
#include "yarn/model.h"
#include "yarn/search/nearness.h"
#include "yarn/search/pair_list.h"

enum { STRAIN, OVERLAP, HIGHEST, NEGATED_LOWEST, MAXIMA };

typedef struct inspection {
    ks_yarn *yarn;
    ks_stitch_record *stitches;
    ks_vec3 *nodes;
    float *tension, *curvature, *contact_force;
    ks_vec3 *pressure; /* the net contact force on each control point */
    ks_weights node, end, velocity[KS_MAX_QUADRATURE], acceleration;
    bool seeks_overlap;
    double maxima[MAXIMA];
} inspection;

static ks_vec3 combine(const ks_workspace *work, int32_t slot, const ks_weights *weights) {
    ks_double_quad sum = {0};
    for (int k = 0; k < 4; k++) {
        sum += work->position[slot + k] * weights->of[k];
    }
    return (ks_vec3){sum[0], sum[1], sum[2]};
}

static void inspect_segment(inspection *in, const ks_patch *patch, int32_t slot) {
    const ks_material *m = &in->yarn->material;
    const ks_workspace *work = &in->yarn->work;
    const ks_own_yarn *own = ks_yarn_at(m, patch, slot);
    ks_index point = patch->point[slot + 1];
    double length = 0;
    for (int i = 0; i < m->quadrature_count; i++) {
        length += m->quadrature_weight[i] * ks_norm(combine(work, slot, &in->velocity[i]));
    }
    double strain = length / patch->rest_length[slot] - 1;
    ks_vec3 v = combine(work, slot, &in->velocity[0]);
    double speed = ks_norm(v);
    in->nodes[point] = combine(work, slot, &in->node);
    in->tension[point] = (float)(m->stretching * own->stretching *
                                 ks_clamp(strain, -m->yield_strain, m->yield_strain));
    in->curvature[point] = (float)(ks_norm(ks_cross(v, combine(work, slot, &in->acceleration))) /
                                   (speed * speed * speed));
    in->maxima[STRAIN] = ks_max(fabs(strain), in->maxima[STRAIN]);
    double thinner = (m->diameter - own->diameter) / 2;
    in->maxima[HIGHEST] = ks_max(in->nodes[point].z - thinner, in->maxima[HIGHEST]);
    in->maxima[NEGATED_LOWEST] = ks_max(-in->nodes[point].z - thinner, in->maxima[NEGATED_LOWEST]);
}

static void inspect_contacts(inspection *in, const ks_patch *patch) {
    const ks_material *m = &in->yarn->material;
    ks_workspace *work = &in->yarn->work;
    double energy[KS_ENERGY_TERMS] = {0};
    memset(work->force, 0, (size_t)patch->slot_count * sizeof *work->force);
    ks_add_contacts(m, patch, false, work, energy);
    ks_scatter_forces(in->yarn, patch, in->pressure);
    if (in->seeks_overlap) {
        in->maxima[OVERLAP] = ks_max(ks_greatest_overlap(m, patch, work), in->maxima[OVERLAP]);
    }
}

static ks_stitch_record record_stitch(inspection *in, size_t number, ks_span span) {
    ks_yarn *yarn = in->yarn;
    ks_cell_points points = yarn->stitches[number];
    ks_loop stitch = ks_graph_loop(&yarn->graph, span.id);
    ks_piece piece = ks_piece_of(&yarn->graph, &stitch);
    ks_vec3 *nodes = in->nodes + points.first;
    ks_vec3 end = combine(&yarn->work, span.first_slot + piece.loop_segments - 1, &in->end);
    ks_vec3 centre = ks_lerp(nodes[piece.lead], end, 0.5);
    for (int i = 1; i < piece.loop_segments; i++) {
        centre = ks_add(centre, nodes[piece.lead + i]);
    }
    /* The points beyond the yarn's ends are not on it. Their nodes close up on the ends. */
    const double stub = 0.1;
    if (piece.lead > 0) {
        nodes[0] = ks_lerp(nodes[1], nodes[2], -stub);
    }
    if (stitch.exit == KS_TIED_END) {
        ks_vec3 *last = nodes + points.count - 2;
        last[0] = combine(&yarn->work, span.first_slot + span.segments - 1, &in->end);
        last[1] = ks_lerp(last[0], last[-1], -stub);
    }
    return (ks_stitch_record){.first_node = yarn->items[number].first_point,
                              .next_node =
                                  stitch.exit == KS_TIED_END
                                      ? -1
                                      : ks_numbering_first_point(&yarn->numbering, stitch.next),
                              .wale = points.column,
                              .course = points.row,
                              .zone = stitch.zone,
                              .loop = stitch.number,
                              .surface = stitch.surface,
                              .node_count = points.count,
                              .starts_yarn = piece.lead,
                              .yarn_length = piece.loop_length + piece.extra_length,
                              .centre = ks_scale(centre, 1.0 / piece.loop_segments)};
}

static void inspect_block(inspection *in, int owned, const ks_vec3 *position) {
    ks_yarn *yarn = in->yarn;
    const ks_patch *patch = &yarn->patches[owned];
    ks_gather_patch(yarn, patch, position);
    for (int32_t i = 0; i < patch->own_spans; i++) {
        ks_span span = patch->spans[i];
        for (int32_t slot = span.first_slot; slot < span.first_slot + span.segments; slot++) {
            inspect_segment(in, patch, slot);
        }
        size_t number = yarn->first_stitch[owned] + (size_t)i;
        in->stitches[number] = record_stitch(in, number, span);
    }
}

static bool prepare(inspection *in, ks_error *error) {
    ks_yarn *yarn = in->yarn;
    const ks_material *m = &yarn->material;
    ks_pool *pool = &yarn->inspection_pool;
    ks_index points = yarn->layout.point_count;
    ks_pool_release(pool);
    in->stitches = KS_NEW(pool, ks_stitch_record, yarn->stitch_count);
    in->nodes = yarn->lent_room != NULL ? yarn->lent_room : KS_NEW(pool, ks_vec3, points);
    in->tension = KS_NEW(pool, float, points);
    in->curvature = KS_NEW(pool, float, points);
    in->contact_force = KS_NEW(pool, float, points);
    in->node = ks_basis_weights(m->model.basis, 0, 0);
    in->end = ks_basis_weights(m->model.basis, 1, 0);
    in->acceleration = ks_basis_weights(m->model.basis, 0, 2);
    for (int i = 0; i < m->quadrature_count; i++) {
        in->velocity[i] =
            ks_basis_weights(m->model.basis, (double)i / (m->quadrature_count - 1), 1);
    }
    return ks_team_agree(yarn->layout.team, ks_pool_check(pool, error), error);
}

/* Collective. Sums the contacts in the nodes' room. Returns false if the lists are not good for
 * this position, unless an evaluation has just made them so. */
static bool find_contact_forces(inspection *in, const ks_vec3 *position, bool evaluated) {
    ks_yarn *yarn = in->yarn;
    const ks_layout *layout = &yarn->layout;
    in->pressure = in->nodes;
    in->maxima[OVERLAP] = 0;
    ks_fetch_ghosts(yarn, position);
    memset(in->pressure, 0, (size_t)layout->point_count * sizeof(ks_vec3));
    memset(yarn->ghost_force, 0, (size_t)ks_halo_ghost_count(yarn->halo) * sizeof(ks_vec3));
    double stale = yarn->fringes_stale;
    for (int owned = 0; stale == 0 && owned < layout->owned_count; owned++) {
        ks_patch *patch = &yarn->patches[owned];
        ks_gather_patch(yarn, patch, position);
        stale = !evaluated && !ks_list_holds(&yarn->material, patch, &yarn->work);
        if (stale == 0) {
            inspect_contacts(in, patch);
        }
    }
    ks_halo_return_begin(yarn->halo, (const double *)yarn->ghost_force, 3);
    ks_halo_return_end(yarn->halo, (double *)in->pressure);
    for (ks_index i = 0; i < layout->point_count; i++) {
        in->contact_force[i] = (float)ks_norm(in->pressure[i]);
    }
    ks_team_reduce(layout->team, NULL, 0, &stale, 1);
    return stale == 0;
}

void ks_yarn_lend_room(ks_yarn *yarn, ks_vec3 *room) {
    yarn->lent_room = room;
}

static ks_knitting inspect_blocks(inspection *in, const ks_vec3 *position) {
    const ks_layout *layout = &in->yarn->layout;
    for (int owned = 0; owned < layout->owned_count; owned++) {
        inspect_block(in, owned, position);
    }
    return (ks_knitting){.layout = layout,
                         .stitches = in->stitches,
                         .stitch_count = in->yarn->stitch_count,
                         .control_points = position,
                         .nodes = in->nodes,
                         .tension = in->tension,
                         .curvature = in->curvature,
                         .contact_force = in->contact_force};
}

bool ks_yarn_inspect_shape(ks_yarn *yarn, const ks_vec3 *position, ks_knitting *knitting,
                           ks_error *error) {
    inspection in = {.yarn = yarn};
    if (!prepare(&in, error)) {
        return false;
    }
    ks_fetch_ghosts(yarn, position);
    *knitting = inspect_blocks(&in, position);
    ks_fetch_ghosts(yarn, yarn->position); /* the next step's limit reads them */
    return true;
}

bool ks_yarn_inspect(ks_yarn *yarn, const ks_vec3 *position, ks_knitting *knitting,
                     ks_yarn_checks *checks, ks_error *error) {
    inspection in = {
        .yarn = yarn, .seeks_overlap = checks != NULL, .maxima = {0, 0, -INFINITY, -INFINITY}};
    if (!prepare(&in, error)) {
        return false;
    }
    if (!find_contact_forces(&in, position, false)) {
        if (!ks_yarn_forces(yarn, 0, position, NULL, in.nodes, NULL, error)) {
            return false;
        }
        (void)find_contact_forces(&in, position, true);
    }
    *knitting = inspect_blocks(&in, position);
    if (checks != NULL) {
        ks_team_reduce(yarn->layout.team, NULL, 0, in.maxima, MAXIMA);
        *checks = (ks_yarn_checks){in.maxima[STRAIN], in.maxima[OVERLAP],
                                   in.maxima[HIGHEST] + in.maxima[NEGATED_LOWEST] +
                                       yarn->material.diameter};
    }
    return true;
}
