/* Loops keep their order along the yarn and their room beside each other, and wales stay upright.
 */
#include <math.h>
#include <stdlib.h>

#include "machine/arrangement.h"
#include "machine/springs.h"

/* The share of its rest width to which a wale may be squeezed. */
static const float NARROWEST = 0.9F;

static const float LONGEST_LEAN = 2.5F; /* wales */

enum { MOST_LAYERS = 4 };

static void space_yarn(ks_springs *springs, int32_t from, int32_t to, float stride) {
    const float span = fabsf(stride);
    ks_add_spring(springs, (ks_spring){stride > 0 ? from : to, stride > 0 ? to : from, span,
                                       span > 0 ? 1 / fmaxf(span, 0.5F) : KS_SLACK,
                                       span > 0 ? NARROWEST * span : -INFINITY});
}

/* Loops that lie as they did on the needles cannot be in each other's way. But a long move, as when
 * a sleeve is brought to the body, is better shared with the fabric that hangs below. */
static void lead_legs(const ks_arrangement *a, int32_t loop, int32_t from, int32_t to,
                      ks_springs *springs) {
    const float move = a->diagram->nodes.items[to].x - a->diagram->nodes.items[from].x;
    const bool is_kept = fabsf(move) <= LONGEST_LEAN || a->is_in_cable[loop];
    ks_add_spring(springs, (ks_spring){from, to, is_kept ? move : 0, 1, -INFINITY});
}

static void join_across(const ks_arrangement *a, int32_t loop, ks_springs *springs) {
    const ks_diagram *diagram = a->diagram;
    const ks_made_loop *own = &a->history->loops.items[loop];
    const bool chained = ks_is_chained(a->history, loop);
    int32_t on_legs = diagram->neck[loop];
    int32_t on_yarn = diagram->neck[loop];
    for (int32_t i = diagram->first_visit[loop]; i < diagram->first_visit[loop + 1]; i++) {
        const ks_visit *visit = &diagram->visits.items[i];
        if (ks_is_yarn(visit)) {
            space_yarn(springs, on_yarn, visit->node, visit->stride);
            on_yarn = visit->node;
        } else if (visit->role != KS_DISTANT_LEGS && !chained) {
            lead_legs(a, loop, on_legs, visit->node, springs);
            on_legs = visit->node;
        }
    }
    if (own->holder != KS_NO_LOOP && !chained) {
        lead_legs(a, loop, on_legs, diagram->neck[own->holder], springs);
    }
    if (own->next != KS_NO_LOOP) {
        /* At half gauge, loops on neighbouring needles of a bed still take a wale each. */
        const float stride = diagram->stride[own->next];
        const bool abreast =
            on_yarn == diagram->neck[loop] && stride != 0 &&
            ks_made_face(a->history, loop) == ks_made_face(a->history, own->next) &&
            ks_way_of(a->history, loop) == ks_way_of(a->history, own->next);
        space_yarn(springs, on_yarn, diagram->neck[own->next],
                   abreast ? copysignf(fmaxf(fabsf(stride), 1), stride) : stride);
    }
}

/* The first and last loops of a pass, from left to right. */
typedef struct pass {
    int32_t course, ends[2];
    int x[2];
} pass;

static int compare_passes(const void *first, const void *second) {
    const pass *a = first;
    const pass *b = second;
    return a->course != b->course ? a->course - b->course
           : a->x[0] != b->x[0]   ? a->x[0] - b->x[0]
                                  : a->ends[0] - b->ends[0];
}

static pass pass_between(const ks_history *history, int32_t first, int32_t end) {
    int32_t last = end - 1;
    while (history->loops.items[last].fate != KS_KEPT) {
        last--;
    }
    const bool rightwards = ks_made_x(history, first) <= ks_made_x(history, last);
    pass made = {history->loops.items[first].course,
                 .ends = {rightwards ? first : last, rightwards ? last : first}};
    made.x[0] = ks_made_x(history, made.ends[0]);
    made.x[1] = ks_made_x(history, made.ends[1]);
    return made;
}

/* Pieces that lie side by side in a course stay so, even if they are knitted one after the other.
 */
static void part_passes(const ks_arrangement *a, ks_springs *springs) {
    const ks_history *history = a->history;
    KS_LIST(pass) passes = {0};
    for (int32_t first = ks_first_kept(history), end; first < (int32_t)history->loops.count;
         first = end) {
        end = ks_end_of_pass(history, first);
        const pass made = pass_between(history, first, end);
        KS_APPEND(&springs->pool, passes, made);
    }
    if (passes.count > 0) {
        qsort(passes.items, passes.count, sizeof(pass), compare_passes);
    }
    const float wale = (float)(KS_NEEDLE_PITCH * a->diagram->needles_a_wale);
    for (size_t right = 1; right < passes.count; right++) {
        const pass *b = &passes.items[right];
        for (size_t back = 1; back <= right && back <= MOST_LAYERS; back++) {
            const float gap = (float)(b->x[0] - b[-back].x[1]) / wale;
            if (b[-back].course == b->course && gap >= 1) {
                ks_add_spring(springs, (ks_spring){a->diagram->neck[b[-back].ends[1]],
                                                   a->diagram->neck[b->ends[0]], 0, 0,
                                                   NARROWEST * fminf(gap, 3)});
            }
        }
    }
}

bool ks_arrange_widths(ks_arrangement *a, ks_error *error) {
    const ks_diagram *diagram = a->diagram;
    ks_springs springs = {0};
    for (size_t node = 0; node < diagram->nodes.count; node++) {
        a->x[node] = diagram->nodes.items[node].x;
    }
    for (int32_t loop = 0; loop < (int32_t)a->history->loops.count; loop++) {
        if (a->history->loops.items[loop].fate == KS_KEPT) {
            join_across(a, loop, &springs);
        }
    }
    for (size_t i = 0; i < diagram->spacers.count; i++) {
        const ks_spacer *spacer = &diagram->spacers.items[i];
        if (!diagram->nodes.items[spacer->left].undone &&
            !diagram->nodes.items[spacer->right].undone) {
            ks_add_spring(&springs, (ks_spring){spacer->left, spacer->right, spacer->gap, KS_SLACK,
                                                NARROWEST * fminf(spacer->gap, 2)});
        }
    }
    part_passes(a, &springs);
    const bool ok = ks_springs_ease(&springs, a->x, (int32_t)diagram->nodes.count, error);
    ks_pool_release(&springs.pool);
    return ok;
}
