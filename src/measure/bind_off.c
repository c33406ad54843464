#include "measure/bind_off.h"

#include <stdlib.h>

#include "parallel/deal.h"

/* This near the end of what is held, a loop's lean is not known. */
enum { BLIND_WALES = 3 };

/* Taken over two wales each way, which spans the furrows of the common ribs. */
static ks_vec3 course_direction(const ks_surface *tile, int wale, int course) {
    int left = wale;
    int right = wale;
    while (left > wale - 2 && ks_surface_at(tile, left - 1, course) != NULL) {
        left--;
    }
    while (right < wale + 2 && ks_surface_at(tile, right + 1, course) != NULL) {
        right++;
    }
    return ks_unit(ks_sub(ks_surface_at(tile, right, course)->centre,
                          ks_surface_at(tile, left, course)->centre));
}

/* With a loop that may lean, as one that is left on its needle does not. */
static bool ends_wale(const ks_surface *tile, int wale, int course) {
    const ks_surface_cell *cell = ks_surface_at(tile, wale, course);
    const int end = tile->held.row + tile->held.rows;
    return cell != NULL && cell->above == 0 && !cell->live &&
           ks_surface_at(tile, wale, course - 1) != NULL &&
           (course + 1 < end || end == tile->result->grid.rows);
}

/* How far along the course a wale's last loop lies from where the wale was heading. */
static double lean_of(const ks_surface *tile, int wale, int course) {
    ks_vec3 below = ks_cell_of(tile, wale, course - 1)->centre;
    ks_vec3 lean = ks_sub(ks_cell_of(tile, wale, course)->centre, below);
    const ks_surface_cell *lower = ks_surface_at(tile, wale, course - 2);
    if (lower != NULL) {
        lean = ks_sub(lean, ks_sub(below, lower->centre));
    }
    return ks_dot(lean, course_direction(tile, wale, course - 1));
}

ks_vec3 ks_stray_of(const ks_surface *tile, int wale, int course) {
    if (!ends_wale(tile, wale, course)) {
        return (ks_vec3){0, 0, 0};
    }
    return ks_scale(course_direction(tile, wale, course - 1), lean_of(tile, wale, course));
}

static ks_chain chain_of(const ks_surface *tile, int course, int first, int end) {
    const int wale = ks_true_wale(tile, first);
    ks_chain chain = {0, tile->number, course, wale, wale + end - first, 0};
    for (int i = first; i < end; i++) {
        chain.lean += lean_of(tile, i, course);
    }
    return chain;
}

static bool comes_near(int first, int end, int wale) {
    return first < wale + BLIND_WALES && end > wale - BLIND_WALES;
}

/* The tiles on either side need a chain that crosses into them, or that their margins cut. */
static void note_piece(const ks_surface *tile, int course, int first, int end, ks_chains *chains) {
    const int left = tile->own.column;
    const int right = left + tile->own.columns;
    const bool needed = comes_near(first, end, left) || comes_near(first, end, right) ||
                        comes_near(first, end, left + KS_LINE_REACH) ||
                        comes_near(first, end, right - KS_LINE_REACH);
    if (needed && tile->own.columns < tile->result->grid.columns && first < right && end > left &&
        course >= tile->own.row && course < tile->own.row + tile->own.rows) {
        const ks_chain piece =
            chain_of(tile, course, first > left ? first : left, end < right ? end : right);
        KS_APPEND(&chains->pool, chains->pieces, piece);
    }
}

static bool is_cut(const ks_surface *tile, int first, int end) {
    const ks_grid *grid = &tile->result->grid;
    const int left = tile->held.column;
    const int right = left + tile->held.columns;
    return !ks_holds_whole_courses(tile) &&
           (((grid->wraps || left > 0) && comes_near(first, end, left)) ||
            ((grid->wraps || right < grid->columns) && comes_near(first, end, right)));
}

/* Chains that overlap are equal. */
static int compare_chains(const void *one, const void *other) {
    const ks_chain *a = one;
    const ks_chain *b = other;
    return a->surface != b->surface ? a->surface - b->surface
           : a->course != b->course
               ? a->course - b->course
               : (a->first_wale >= b->end_wale) - (b->first_wale >= a->end_wale);
}

static void slide_back(ks_surface *tile, int course, int first, int end, const ks_chains *chains) {
    const ks_chain held = chain_of(tile, course, first, end);
    const ks_chain *whole =
        chains->whole != NULL
            ? bsearch(&held, chains->whole, chains->whole_count, sizeof held, compare_chains)
            : NULL;
    const ks_chain *chain = whole != NULL ? whole : &held;
    for (int wale = first; wale < end; wale++) {
        ks_surface_cell *top = ks_cell_of(tile, wale, course);
        top->centre = ks_add_scaled(top->centre, course_direction(tile, wale, course - 1),
                                    -chain->lean / (chain->end_wale - chain->first_wale));
    }
}

/* A chain ends at a tube's seam. */
static int end_of_chain(const ks_surface *tile, int course, int first) {
    int end = first;
    while (end < tile->held.column + tile->held.columns && ends_wale(tile, end, course) &&
           (end == first || ks_true_wale(tile, end) != 0)) {
        end++;
    }
    return end;
}

bool ks_straighten_bind_offs(ks_surface *tile, ks_chains *chains) {
    const ks_cell_range held = tile->held;
    bool complete = true;
    for (int course = held.row; course < held.row + held.rows; course++) {
        for (int first = held.column; first < held.column + held.columns; first++) {
            const int end = end_of_chain(tile, course, first);
            if (end == first) {
                continue;
            }
            if (chains->whole == NULL) {
                note_piece(tile, course, first, end, chains);
                complete = complete && !is_cut(tile, first, end);
            }
            slide_back(tile, course, first, end, chains);
            first = end - 1;
        }
    }
    return complete;
}

static size_t join_pieces(ks_chain *pieces, size_t count) {
    qsort(pieces, count, sizeof *pieces, compare_chains);
    size_t joined = 0;
    for (size_t i = 0; i < count; i++) {
        ks_chain *last = &pieces[joined > 0 ? joined - 1 : 0];
        if (joined > 0 && last->surface == pieces[i].surface && last->course == pieces[i].course &&
            last->end_wale == pieces[i].first_wale) {
            last->end_wale = pieces[i].end_wale;
            last->lean += pieces[i].lean;
        } else {
            pieces[joined++] = pieces[i];
        }
    }
    return joined;
}

bool ks_join_chains(ks_team *team, ks_chains *chains, ks_error *error) {
    size_t count = 0;
    ks_chain *whole = ks_deal(team, chains->pieces.items, chains->pieces.count, sizeof *whole,
                              &chains->pool, &count, error);
    if (whole == NULL) {
        return false;
    }
    count = join_pieces(whole, count);
    ks_team_broadcast(team, &count, sizeof count);
    chains->whole = team->rank == 0 ? whole : KS_NEW(&chains->pool, ks_chain, count);
    chains->whole_count = count;
    if (!ks_team_agree(team, ks_pool_check(&chains->pool, error), error)) {
        return false;
    }
    ks_team_broadcast(team, chains->whole, count * sizeof *whole);
    return true;
}
