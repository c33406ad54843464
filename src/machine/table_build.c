/* Lays out a program's loops, and packs them by their places. */
#include "base/hash.h"
#include "machine/table_draft.h"

/* Every place of the lattice takes four bytes, filled or not. */
static const double MOST_PLACES_A_LOOP = 100, FREE_PLACES = 1e7;

typedef struct packer {
    ks_table_draft draft;
    size_t cell_count;
    int32_t *cells;  /* where each place starts among the sorted rows, and the end */
    int32_t *sorted; /* the draft's rows */
    int32_t *moved;  /* where each of those is among the sorted */
} packer;

static size_t cell_of(const packer *p, const ks_loop_row *row) {
    return (size_t)row->place.course * (size_t)p->draft.order->wales + (size_t)row->place.wale;
}

/* Loops from front to back, then tucks, then floats. */
static bool comes_before(const ks_loop_row *a, const ks_loop_row *b) {
    const int kinds[] = {[KS_TUCK] = 1, [KS_MISS] = 2};
    return kinds[a->type] != kinds[b->type] ? kinds[a->type] < kinds[b->type]
                                            : a->neck[2] > b->neck[2];
}

static bool sort_rows(packer *p, ks_error *error) {
    const ks_loop_row *rows = p->draft.rows.items;
    const int32_t count = (int32_t)p->draft.rows.count;
    p->cells = KS_NEW(&p->draft.pool, int32_t, p->cell_count + 2);
    p->sorted = KS_NEW(&p->draft.pool, int32_t, count);
    p->moved = KS_NEW(&p->draft.pool, int32_t, count);
    if (!ks_pool_check(&p->draft.pool, error)) {
        return false;
    }
    for (int32_t row = 0; row < count; row++) {
        p->cells[cell_of(p, &rows[row]) + 2] += rows[row].type != KS_NONE;
    }
    for (size_t cell = 0; cell < p->cell_count; cell++) {
        p->cells[cell + 2] += p->cells[cell + 1];
    }
    for (int32_t row = 0; row < count; row++) {
        if (rows[row].type != KS_NONE) {
            p->sorted[p->cells[cell_of(p, &rows[row]) + 1]++] = row;
        }
    }
    for (int32_t i = 0; i < p->cells[p->cell_count]; i++) {
        const int32_t row = p->sorted[i];
        int32_t at = i;
        for (; at > p->cells[cell_of(p, &rows[row])] &&
               comes_before(&rows[row], &rows[p->sorted[at - 1]]);
             at--) {
            p->sorted[at] = p->sorted[at - 1];
        }
        p->sorted[at] = row;
    }
    for (int32_t i = 0; i < p->cells[p->cell_count]; i++) {
        p->moved[p->sorted[i]] = i;
    }
    return true;
}

/* Puts the loops as near their places as one shift can. Returns how far the furthest still is. */
static double centre_on_places(packer *p, ks_vec3 *shift) {
    const int32_t count = p->cells[p->cell_count];
    ks_box strays = ks_box_empty();
    *shift = (ks_vec3){0};
    for (int32_t i = 0; i < count; i++) {
        const ks_loop_row *row = &p->draft.rows.items[p->sorted[i]];
        const ks_vec3 stray =
            ks_sub((ks_vec3){row->place.wale, row->place.course, 0}, ks_unpack(row->neck));
        strays = row->type != KS_MISS ? ks_box_include(strays, stray) : strays;
        *shift = ks_add_scaled(*shift, stray, 1.0 / count);
    }
    const ks_vec3 above = ks_sub(strays.high, *shift);
    const ks_vec3 below = ks_sub(*shift, strays.low);
    return ks_max(ks_max(above.x, above.y), ks_max(below.x, below.y));
}

static bool has_opening(const packer *p, bool across) {
    const ks_table_order *order = p->draft.order;
    const size_t wales = (size_t)order->wales;
    for (size_t line = 0; line < (size_t)(across ? order->courses : order->wales); line++) {
        int runs = 0;
        bool inside = false;
        for (size_t i = 0; i < (size_t)(across ? order->wales : order->courses); i++) {
            const size_t cell = across ? line * wales + i : i * wales + line;
            runs += !inside && p->cells[cell + 1] > p->cells[cell];
            inside = p->cells[cell + 1] > p->cells[cell];
        }
        if (runs > 1) {
            return true;
        }
    }
    return false;
}

static size_t reserve(size_t *size, size_t count, size_t item) {
    const size_t start = *size;
    *size += (count * item + 7) / 8 * 8;
    return start;
}

static int32_t moved(const packer *p, int32_t row) {
    return row != KS_NO_LOOP ? p->moved[row] : KS_NO_LOOP;
}

static void pack_rows(const packer *p, ks_vec3 shift, ks_loop_table *table) {
    ks_loop_row *rows = (void *)((char *)table + table->rows);
    int32_t *directions = (void *)((char *)table + table->directions);
    for (int32_t i = 0; i < table->row_count; i++) {
        ks_loop_row *row = memcpy(&rows[i], &p->draft.rows.items[p->sorted[i]], sizeof *row);
        row->previous = moved(p, row->previous);
        row->next = moved(p, row->next);
        row->holder = moved(p, row->holder);
        ks_pack(row->neck, ks_add(ks_unpack(row->neck), shift));
        ks_pack(row->exit, ks_add(ks_unpack(row->exit), shift));
        directions[row->place.course] += row->direction;
        table->moves_loops |= row->moved > 0 && row->head == KS_KNITTED;
    }
}

static void pack_lists(const packer *p, ks_vec3 shift, ks_loop_table *table) {
    int32_t *parents = (void *)((char *)table + table->parents);
    ks_table_via *vias = (void *)((char *)table + table->vias);
    memcpy((char *)table + table->cells, p->cells, (p->cell_count + 1) * sizeof *p->cells);
    for (size_t i = 0; i < p->draft.parents.count; i++) {
        parents[i] = moved(p, p->draft.parents.items[i]);
    }
    for (size_t i = 0; i < p->draft.vias.count; i++) {
        vias[i] = p->draft.vias.items[i];
        ks_pack(vias[i].at, ks_add(ks_unpack(vias[i].at), shift));
    }
}

/* Of what is knitted, and not of the text: a program may gain a comment while its run waits.
 * Checkpoints store it, and it takes in the table's size in bytes. So a change in the size of
 * ks_loop_table, ks_loop_row or ks_table_via would keep stored runs from resuming. */
static uint64_t hash_of(const ks_loop_table *table) {
    uint64_t hash =
        ks_hash_piece(0, (const char *)table + table->parents, table->vias - table->parents);
    for (int32_t i = 0; i < table->row_count; i++) {
        const ks_loop_row *row = &ks_table_rows(table)[i];
        const int32_t joins[] = {row->next,       row->holder,       row->type,     row->zone,
                                 row->place.wale, row->place.course, row->direction};
        hash += ks_hash_piece(table->size + (size_t)i * sizeof joins, joins, sizeof joins);
    }
    return hash;
}

static bool pack(packer *p, ks_loop_table **table, ks_pool *pool, ks_error *error) {
    const ks_table_draft *d = &p->draft;
    ks_vec3 shift;
    ks_loop_table head = {.size = sizeof head,
                          .wales = d->order->wales,
                          .courses = d->order->courses,
                          .row_count = p->cells[p->cell_count],
                          .surface_count = ks_draft_surfaces(&p->draft, p->sorted, p->cells),
                          .furthest_stray = centre_on_places(p, &shift)};
    head.is_whole_sheet =
        head.surface_count == 1 && !has_opening(p, true) && !has_opening(p, false);
    head.rows = reserve(&head.size, (size_t)head.row_count, sizeof(ks_loop_row));
    head.cells = reserve(&head.size, p->cell_count + 1, sizeof(int32_t));
    head.parents = reserve(&head.size, d->parents.count, sizeof(int32_t));
    head.vias = reserve(&head.size, d->vias.count, sizeof(ks_table_via));
    head.directions = reserve(&head.size, (size_t)head.courses, sizeof(int32_t));
    *table = ks_pool_alloc(pool, 1, head.size);
    if (!ks_pool_check(pool, error) || !ks_pool_check(&d->pool, error)) {
        return false;
    }
    **table = head;
    pack_rows(p, shift, *table);
    pack_lists(p, shift, *table);
    (*table)->hash = hash_of(*table);
    return true;
}

static bool fill_draft(ks_table_draft *d, ks_error *error) {
    const size_t loops = d->history->loops.count;
    ks_diagram diagram;
    ks_arrangement arrangement = {0};
    bool ok = ks_diagram_draw(&diagram, d->history, d->order->needles_a_wale, error) &&
              ks_arrange(&arrangement, d->history, &diagram, error);
    if (ok) {
        d->arrangement = &arrangement;
        d->rows.items = ks_pool_reserve(&d->pool, NULL, &d->rows.capacity, loops + loops / 16,
                                        sizeof(ks_loop_row));
        d->rows.count = loops;
        ok = ks_pool_check(&d->pool, error);
    }
    if (ok) {
        ks_draft_loops(d);
        ks_draft_yarn(d);
    }
    d->arrangement = NULL;
    ks_pool_release(&arrangement.pool);
    ks_pool_release(&diagram.pool);
    return ok && ks_pool_check(&d->pool, error);
}

/* A route has room for one split on the way to a loop's holder. */
static bool check_splits(const ks_history *history, ks_error *error) {
    const ks_made_loop *loops = history->loops.items;
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        for (int i = 0; ks_is_kept_split(history, loop) && i < loops[loop].held_count; i++) {
            const ks_made_loop *held = &loops[ks_held_under(history, loop)[i]];
            if (held->holder != loop && held->splitter != loop) {
                return ks_fail(
                    error, KS_BAD_INPUT,
                    "%s:%d: this splits a loop that line %d has split already, which "
                    "knitsim cannot lay out. Knit that loop first, and split the new one",
                    history->file, ks_making_of(history, held->splitter)->line,
                    ks_making_of(history, loop)->line);
            }
        }
    }
    return true;
}

bool ks_loop_table_build(ks_loop_table **table, const ks_table_order *order, ks_pool *pool,
                         ks_error *error) {
    packer p = {.draft = {.order = order, .history = order->history},
                .cell_count = (size_t)order->wales * (size_t)order->courses};
    if ((double)p.cell_count >
            FREE_PLACES + MOST_PLACES_A_LOOP * (double)order->history->loops.count ||
        order->courses > KS_MAX_SIDE) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is too long, or too thinly spread, at %d wales by %d courses. Knit its "
                       "pieces from separate programs",
                       order->history->file, order->wales, order->courses);
    }
    const bool ok = check_splits(order->history, error) && fill_draft(&p.draft, error) &&
                    sort_rows(&p, error) && pack(&p, table, pool, error);
    ks_pool_release(&p.draft.pool);
    return ok;
}
