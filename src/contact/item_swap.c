/* All ranks learn one box for each rank. Each then asks those it touches about the blocks that do,
 * and is sent the items that reach them. */
#include "contact/item_swap.h"

#include "contact/box_pairs.h"

/* A block's box and number; or the box around a rank's blocks, and its highest. */
typedef struct extent {
    ks_box box;
    int64_t block;
} extent;

typedef struct swap {
    const ks_layout *layout;
    const ks_item_group *own;
    double reach;
    ks_parcel *outgoing; /* room for one to each rank */
    int outgoing_count;
    ks_box_pairs pairs;
    ks_box *boxes;
    size_t box_capacity;
    ks_pool pool;
} swap;

bool ks_item_list_add(ks_item_list *list, ks_pool *pool, const ks_item *item, ks_error *error) {
    if (list->count == list->capacity) {
        list->items =
            ks_pool_reserve(pool, list->items, &list->capacity, list->count + 1, sizeof *item);
        if (!ks_pool_check(pool, error)) {
            return false;
        }
    }
    list->items[list->count++] = *item;
    return true;
}

static extent extent_of_rank(const swap *self) {
    extent whole = {ks_box_empty(), -1};
    for (int i = 0; i < self->layout->owned_count; i++) {
        whole = (extent){ks_box_union(whole.box, self->own[i].box), self->own[i].block};
    }
    return whole;
}

static bool write_question(swap *self, int rank, const extent *other, ks_error *error) {
    extent *asked = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (int i = 0; i < self->layout->owned_count && self->own[i].block < other->block; i++) {
        if (ks_boxes_close(&self->own[i].box, &other->box, self->reach)) {
            asked = ks_pool_reserve(&self->pool, asked, &capacity, count + 1, sizeof *asked);
            if (!ks_pool_check(&self->pool, error)) {
                return false;
            }
            asked[count++] = (extent){self->own[i].box, self->own[i].block};
        }
    }
    if (count > 0) {
        self->outgoing[self->outgoing_count++] = (ks_parcel){rank, asked, count * sizeof *asked};
    }
    return true;
}

static bool write_questions(swap *self, ks_error *error) {
    ks_team *team = self->layout->team;
    extent *ranks = KS_NEW(&self->pool, extent, team->size);
    self->outgoing = KS_NEW(&self->pool, ks_parcel, team->size);
    if (!ks_team_agree(team, ks_pool_check(&self->pool, error), error)) {
        return false;
    }
    ranks[team->rank] = extent_of_rank(self);
    ks_team_gather(team, ranks, sizeof *ranks);
    bool ok = true;
    for (int rank = 0; ok && rank < team->size; rank++) {
        if (rank != team->rank &&
            ks_boxes_close(&ranks[team->rank].box, &ranks[rank].box, self->reach)) {
            ok = write_question(self, rank, &ranks[rank], error);
        }
    }
    return ks_team_agree(team, ok, error);
}

/* Pairs each own block with the blocks asked about, which are numbered on from the own. */
static bool pair_blocks(swap *self, const extent *asked, int asked_count, ks_error *error) {
    int own_count = self->layout->owned_count;
    int count = own_count + asked_count;
    self->boxes = ks_pool_reserve(&self->pool, self->boxes, &self->box_capacity, (size_t)count,
                                  sizeof(ks_box));
    if (!ks_pool_check(&self->pool, error)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        self->boxes[i] = i < own_count ? self->own[i].box : asked[i - own_count].box;
    }
    return ks_box_pairs_find(&self->pairs, self->boxes, count, own_count, self->reach, error);
}

static bool is_wanted(const swap *self, const ks_item *item, const extent *asked, size_t first_pair,
                      size_t end_pair) {
    for (size_t i = first_pair; i < end_pair; i++) {
        ks_pair pair = self->pairs.pairs[i];
        const extent *asker = &asked[pair.second - self->layout->owned_count];
        if (asker->block < self->own[pair.first].block &&
            ks_boxes_close(&item->box, &asker->box, self->reach)) {
            return true;
        }
    }
    return false;
}

static bool write_answer(swap *self, const ks_parcel *question, ks_error *error) {
    const extent *asked = question->bytes;
    if (!pair_blocks(self, asked, (int)(question->size / sizeof *asked), error)) {
        return false;
    }
    ks_item_list answer = {0};
    const ks_pair *pairs = self->pairs.pairs;
    for (size_t first = 0, end = 1; first < self->pairs.count; first = end++) {
        if (pairs[first].second < self->layout->owned_count) {
            continue;
        }
        while (end < self->pairs.count && pairs[end].first == pairs[first].first) {
            end++;
        }
        const ks_item_group *group = &self->own[pairs[first].first];
        for (int32_t i = 0; i < group->count; i++) {
            if (is_wanted(self, &group->items[i], asked, first, end) &&
                !ks_item_list_add(&answer, &self->pool, &group->items[i], error)) {
                return false;
            }
        }
    }
    if (answer.count > 0) {
        self->outgoing[self->outgoing_count++] =
            (ks_parcel){question->rank, answer.items, answer.count * sizeof(ks_item)};
    }
    return true;
}

static bool write_answers(swap *self, const ks_parcel *questions, int count, ks_error *error) {
    self->outgoing_count = 0;
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = write_answer(self, &questions[i], error);
    }
    return ks_team_agree(self->layout->team, ok, error);
}

bool ks_item_swap(const ks_layout *layout, const ks_item_group *own, double reach, ks_pool *pool,
                  ks_parcel **parcels, int *parcel_count, ks_error *error) {
    *parcel_count = 0;
    if (layout->team->size == 1) {
        return true;
    }
    swap self = {.layout = layout, .own = own, .reach = reach};
    ks_parcel *questions = NULL;
    int question_count = 0;
    bool ok = write_questions(&self, error) &&
              ks_post_exchange(layout->team, self.outgoing, self.outgoing_count, &self.pool,
                               &questions, &question_count, error) &&
              write_answers(&self, questions, question_count, error) &&
              ks_post_exchange(layout->team, self.outgoing, self.outgoing_count, pool, parcels,
                               parcel_count, error);
    ks_box_pairs_release(&self.pairs);
    ks_pool_release(&self.pool);
    return ok;
}
