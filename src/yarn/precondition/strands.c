#include "yarn/precondition/strands.h"

typedef struct finder {
    ks_strands *strands;
    ks_yarn *yarn;
    KS_LIST(ks_id) margins;
    ks_pool scratch;
} finder;

static bool runs_on(const ks_loop *loop, int sense) {
    return ks_join_towards(loop, sense) != KS_TIED_END;
}

static bool runs_on_within(const ks_yarn *yarn, const ks_loop *loop, int sense, int block) {
    const ks_loop_id id = ks_loop_towards(loop, sense);
    return runs_on(loop, sense) &&
           ks_grid_block_at(&yarn->layout.grid, id.wale, id.course) == block;
}

/* Lists the points beyond one end of a loop, and returns their count. */
static int add_margin(finder *f, ks_loop loop, int sense) {
    const ks_graph *graph = &f->yarn->graph;
    ks_id outwards[KS_STRAND_MARGIN];
    int count = 0;
    while (count < KS_STRAND_MARGIN && runs_on(&loop, sense)) {
        loop = ks_graph_loop(graph, ks_loop_towards(&loop, sense));
        const ks_id first = ks_numbering_first_point(&f->yarn->numbering, loop.id);
        const int points = ks_piece_of(graph, &loop).point_count;
        for (int i = 0; i < points && count < KS_STRAND_MARGIN; i++) {
            outwards[count++] = first + (sense < 0 ? points - 1 - i : i);
        }
    }
    for (int i = 0; i < count; i++) {
        KS_APPEND(&f->scratch, f->margins, outwards[sense < 0 ? count - 1 - i : i]);
    }
    return count;
}

static void add_piece(finder *f, const ks_loop *loop, ks_strand *strand) {
    ks_strands *s = f->strands;
    ks_yarn *yarn = f->yarn;
    const ks_point_run run = {
        ks_layout_index_of(&yarn->layout, ks_numbering_first_point(&yarn->numbering, loop->id)),
        ks_piece_of(&yarn->graph, loop).point_count};
    ks_point_run *last = strand->run_count > 0 ? &s->runs.items[s->runs.count - 1] : NULL;
    if (last != NULL && last->first + last->count == run.first) {
        last->count += run.count;
    } else {
        KS_APPEND(&yarn->pool, s->runs, run);
        strand->run_count = (int32_t)s->runs.count - strand->first_run;
    }
    strand->point_count += run.count;
}

static void follow(finder *f, ks_loop loop, int block) {
    ks_strands *s = f->strands;
    ks_strand strand = {.first_run = (int32_t)s->runs.count, .first_margin = f->margins.count};
    strand.margins[0] = add_margin(f, loop, -1);
    add_piece(f, &loop, &strand);
    while (runs_on_within(f->yarn, &loop, 1, block)) {
        loop = ks_graph_loop(&f->yarn->graph, loop.next);
        add_piece(f, &loop, &strand);
    }
    strand.margins[1] = add_margin(f, loop, 1);
    s->longest = (int32_t)ks_max(s->longest, strand.point_count + 2 * KS_STRAND_MARGIN);
    KS_APPEND(&f->yarn->pool, s->all, strand);
}

bool ks_find_strands(ks_strands *strands, ks_yarn *yarn, ks_error *error) {
    const ks_layout *layout = &yarn->layout;
    *strands = (ks_strands){.first = KS_NEW(&yarn->pool, size_t, layout->owned_count + 1)};
    finder f = {strands, yarn, .scratch = {0}};
    for (int owned = 0; strands->first != NULL && owned < layout->owned_count; owned++) {
        for (size_t i = yarn->first_stitch[owned]; i < yarn->first_stitch[owned + 1]; i++) {
            const ks_loop loop = ks_graph_loop(&yarn->graph, ks_own_loop(yarn, i));
            if (!runs_on_within(yarn, &loop, -1, layout->owned[owned])) {
                follow(&f, loop, layout->owned[owned]);
            }
        }
        strands->first[owned + 1] = strands->all.count;
    }
    strands->margin_count = f.margins.count;
    strands->margin_points = KS_NEW(&yarn->pool, ks_index, f.margins.count);
    const bool ok =
        ks_team_agree(layout->team,
                      ks_pool_check(&f.scratch, error) && ks_pool_check(&yarn->pool, error),
                      error) &&
        ks_halo_create(&strands->halo, layout, f.margins.items, f.margins.count, 3, error);
    for (size_t i = 0; ok && i < f.margins.count; i++) {
        strands->margin_points[i] = ks_halo_index_of(strands->halo, f.margins.items[i]);
    }
    ks_pool_release(&f.scratch);
    return ok;
}
