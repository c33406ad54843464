#include "machine/history.h"

#include "base/text.h"

typedef struct machine {
    ks_history *history;
    ks_needles needles;
    int32_t last_of[KS_MAX_CARRIERS];
} machine;

static bool load_needle(machine *m, ks_needle needle, ks_stack added, ks_error *error) {
    return ks_add_stack(&m->needles, needle, added) ||
           ks_fail(error, KS_BAD_INPUT,
                   "needle %c%d would hold more than %d loops. Knit it before it takes more",
                   ks_is_front(needle) ? 'f' : 'b', needle.number, KS_MAX_PARENTS);
}

/* Plated yarns make one strand. Where they part, it follows the first to knit again. */
static int32_t feed_yarn(machine *m, const ks_feed *feed, int32_t number) {
    ks_made_loop *loops = m->history->loops.items;
    int32_t previous = KS_NO_LOOP;
    for (int i = 0; i < feed->count; i++) {
        int32_t *last = &m->last_of[feed->carriers[i]];
        if (previous == KS_NO_LOOP && *last != KS_NO_LOOP && loops[*last].next == KS_NO_LOOP) {
            previous = *last;
            loops[previous].next = number;
        }
        *last = number;
    }
    return previous;
}

static bool make_loop(machine *m, const ks_operation *op, ks_error *error) {
    ks_history *history = m->history;
    const int32_t number = (int32_t)history->loops.count;
    const bool front = ks_is_front(op->needle);
    const ks_needle slider = {front ? KS_FRONT_SLIDERS : KS_BACK_SLIDERS, op->needle.number};
    if (ks_stack_on(&m->needles, slider)->count > 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "needle %c%d cannot work while its slider holds a loop. Transfer that first",
                       front ? 'f' : 'b', slider.number);
    }
    if (number == KS_MAX_PROGRAM_LOOPS) {
        return ks_fail(error, KS_BAD_INPUT, "that is past the limit of %d loops. Split the program",
                       KS_MAX_PROGRAM_LOOPS);
    }
    const ks_stack held = op->action == KS_DO_TUCK ? *ks_stack_on(&m->needles, op->needle)
                                                   : ks_take_stack(&m->needles, op->needle);
    ks_made_loop made = {.operation = (int32_t)history->operations.count,
                         .first_held = (int32_t)history->held.count,
                         .held_count = (uint8_t)held.count,
                         .previous = feed_yarn(m, &history->names.feeds[op->feed], number),
                         .next = KS_NO_LOOP,
                         .holder = KS_NO_LOOP,
                         .splitter = KS_NO_LOOP,
                         .dropped_by = KS_NEVER};
    for (int i = 0; i < held.count; i++) {
        ks_made_loop *below = &history->loops.items[held.loops[i]];
        below->holder = op->action == KS_DO_KNIT ? number : below->holder;
        below->splitter = op->action == KS_DO_SPLIT ? number : below->splitter;
        KS_APPEND(&history->pool, history->held, held.loops[i]);
    }
    KS_APPEND(&history->pool, history->loops, made);
    return (op->action != KS_DO_SPLIT || load_needle(m, op->target, held, error)) &&
           load_needle(m, op->needle, (ks_stack){1, {number}}, error);
}

static bool obey(void *context, const ks_operation *op, ks_error *error) {
    machine *m = context;
    ks_history *history = m->history;
    bool ok = true;
    if (op->action == KS_DO_CUT) {
        const ks_feed *feed = &history->names.feeds[op->feed];
        for (int i = 0; i < feed->count; i++) {
            m->last_of[feed->carriers[i]] = KS_NO_LOOP;
        }
    } else if (op->action == KS_DO_DROP) {
        const ks_stack dropped = ks_take_stack(&m->needles, op->needle);
        for (int i = 0; i < dropped.count; i++) {
            history->loops.items[dropped.loops[i]].dropped_by = (int32_t)history->operations.count;
        }
    } else if (op->action == KS_DO_TRANSFER) {
        ok = load_needle(m, op->target, ks_take_stack(&m->needles, op->needle), error);
    } else if (op->action != KS_DO_MISS) {
        ok = make_loop(m, op, error);
    }
    KS_APPEND(&history->pool, history->operations, *op);
    return ok && ks_pool_check(&history->pool, error);
}

bool ks_history_read(ks_history *history, FILE *stream, const char *file, ks_error *error) {
    history->file = file;
    machine m = {.history = history};
    for (int carrier = 0; carrier < KS_MAX_CARRIERS; carrier++) {
        m.last_of[carrier] = KS_NO_LOOP;
    }
    ks_pool scratch = {0};
    bool ok = ks_needles_create(&m.needles, &scratch, error) &&
              ks_knitout_read(stream, file, &history->names, obey, &m, error);
    ks_pool_release(&scratch);
    return ok &&
           (history->loops.count > 0 ||
            ks_fail(error, KS_BAD_INPUT,
                    "%s makes no loop. A knitout program has lines such as `knit + f1 1`", file));
}

void ks_history_write(const ks_history *history, FILE *stream) {
    static const char *const names[] = {
        [KS_DO_KNIT] = "knit", [KS_DO_TUCK] = "tuck", [KS_DO_SPLIT] = "split"};
    (void)fputs("loop,line,op,bed,needle,carriers,parents\n", stream);
    for (int32_t loop = 0; loop < (int32_t)history->loops.count; loop++) {
        const ks_operation *op = ks_making_of(history, loop);
        char carriers[KS_FEED_NAME_SIZE];
        ks_name_feed(&history->names, op->feed, carriers);
        (void)fprintf(stream, "%d,%d,%s,%c,%d,", loop, op->line, names[op->action],
                      ks_is_front(op->needle) ? 'f' : 'b', op->needle.number);
        ks_write_csv_field(stream, carriers);
        (void)fputc(',', stream);
        for (int i = 0; op->action != KS_DO_TUCK && i < history->loops.items[loop].held_count;
             i++) {
            (void)fprintf(stream, i > 0 ? " %d" : "%d", ks_held_under(history, loop)[i]);
        }
        (void)fputc('\n', stream);
    }
}
