/* Blocks are paired by their boxes. In a pair, only the items that reach the other block are looked
 * at, and in a fabric that is not folded those are a thin strip. */
#include "contact/neighbourhood.h"

#include <stdlib.h>

#include "contact/box_pairs.h"
#include "contact/item_swap.h"

/* Up to this many items of the lower block, trying them all beats hashing them. */
enum { FEW_ITEMS = 96 };

typedef struct search {
    const ks_layout *layout;
    double reach;
    ks_item_group *groups; /* this rank's blocks, and the parts of others' that came near */
    size_t group_count, group_capacity;
    ks_box *boxes;    /* of one pair of blocks: the lower's items in reach, then the higher's */
    int32_t *members; /* the higher's items in reach */
    bool *is_close;   /* of each member */
    ks_box_pairs block_pairs, item_pairs;
    ks_item_list result;
    ks_pool pool;
} search;

/* Takes the leading items that belong to `block`, and returns how many. */
static size_t add_group(search *self, int block, const ks_item *items, size_t count) {
    ks_item_group group = {.box = ks_box_empty(), .items = items, .block = block};
    ks_id end = self->layout->first_id[block + 1];
    for (; (size_t)group.count < count && items[group.count].first_point < end; group.count++) {
        group.box = ks_box_union(group.box, items[group.count].box);
    }
    self->groups[self->group_count++] = group;
    return (size_t)group.count;
}

static bool reserve_groups(search *self, size_t count, ks_error *error) {
    self->groups = ks_pool_reserve(&self->pool, self->groups, &self->group_capacity, count,
                                   sizeof *self->groups);
    return ks_pool_check(&self->pool, error);
}

static bool group_own(search *self, const ks_item *items, size_t count, ks_error *error) {
    if (!reserve_groups(self, (size_t)self->layout->owned_count, error)) {
        return false;
    }
    size_t done = 0;
    for (int i = 0; i < self->layout->owned_count; i++) {
        done += add_group(self, self->layout->owned[i], done < count ? &items[done] : NULL,
                          count - done);
    }
    return true;
}

static int by_block(const void *a, const void *b) {
    return ((const ks_item_group *)a)->block - ((const ks_item_group *)b)->block;
}

static bool group_foreign(search *self, const ks_parcel *parcels, int count, ks_error *error) {
    for (int i = 0; i < count; i++) {
        const ks_item *items = parcels[i].bytes;
        size_t item_count = parcels[i].size / sizeof *items;
        for (size_t done = 0; done < item_count;) {
            if (!reserve_groups(self, self->group_count + 1, error)) {
                return false;
            }
            int block = ks_layout_block_of(self->layout, items[done].first_point);
            done += add_group(self, block, &items[done], item_count - done);
        }
    }
    if (count > 0) {
        qsort(self->groups, self->group_count, sizeof *self->groups, by_block);
    }
    return true;
}

static bool pair_groups(search *self, ks_error *error) {
    size_t largest = 0;
    for (size_t i = 0; i < self->group_count; i++) {
        largest = (size_t)self->groups[i].count > largest ? (size_t)self->groups[i].count : largest;
    }
    ks_box *boxes = KS_NEW(&self->pool, ks_box, self->group_count);
    self->boxes = KS_NEW(&self->pool, ks_box, 2 * largest);
    self->members = KS_NEW(&self->pool, int32_t, largest);
    self->is_close = KS_NEW(&self->pool, bool, largest);
    if (!ks_pool_check(&self->pool, error)) {
        return false;
    }
    for (size_t i = 0; i < self->group_count; i++) {
        boxes[i] = self->groups[i].box;
    }
    int32_t count = (int32_t)self->group_count;
    return ks_box_pairs_find(&self->block_pairs, boxes, count, count, self->reach, error);
}

/* Marks the boxes from `lower_count` on that are close to one before it. */
static bool mark_close(search *self, int32_t lower_count, int32_t member_count, ks_error *error) {
    const ks_box *members = &self->boxes[lower_count];
    int32_t tried = lower_count <= FEW_ITEMS ? lower_count : 0;
    for (int32_t i = 0; i < member_count; i++) {
        int32_t k = 0;
        while (k < tried && !ks_boxes_close(&members[i], &self->boxes[k], self->reach)) {
            k++;
        }
        self->is_close[i] = k < tried;
    }
    if (!ks_box_pairs_find(&self->item_pairs, self->boxes, lower_count + member_count,
                           lower_count - tried, self->reach, error)) {
        return false;
    }
    for (size_t i = 0; i < self->item_pairs.count; i++) {
        int32_t member = self->item_pairs.pairs[i].second - lower_count;
        if (member >= 0) {
            self->is_close[member] = true;
        }
    }
    return true;
}

static bool add_neighbours(search *self, const ks_item_group *lower, const ks_item_group *higher,
                           ks_pool *pool, ks_error *error) {
    int32_t member_count = 0;
    ks_box around_members = ks_box_empty();
    for (int32_t i = 0; i < higher->count; i++) {
        if (ks_boxes_close(&higher->items[i].box, &lower->box, self->reach)) {
            around_members = ks_box_union(around_members, higher->items[i].box);
            self->members[member_count++] = i;
        }
    }
    int32_t lower_count = 0;
    for (int32_t i = 0; member_count > 0 && i < lower->count; i++) {
        if (ks_boxes_close(&lower->items[i].box, &around_members, self->reach)) {
            self->boxes[lower_count++] = lower->items[i].box;
        }
    }
    for (int32_t i = 0; i < member_count; i++) {
        self->boxes[lower_count + i] = higher->items[self->members[i]].box;
    }
    bool ok = mark_close(self, lower_count, member_count, error);
    for (int32_t i = 0; ok && i < member_count; i++) {
        ok = !self->is_close[i] ||
             ks_item_list_add(&self->result, pool, &higher->items[self->members[i]], error);
    }
    return ok;
}

static bool list_neighbours(search *self, ks_neighbourhood *found, ks_error *error) {
    const ks_layout *layout = self->layout;
    found->first = KS_NEW(&found->pool, size_t, layout->owned_count + 1);
    self->result.items = ks_pool_reserve(&found->pool, NULL, &self->result.capacity,
                                         self->result.capacity, sizeof(ks_item));
    bool ok = ks_pool_check(&found->pool, error);
    size_t next = 0;
    for (int i = 0; ok && i < layout->owned_count; i++) {
        for (; ok && next < self->block_pairs.count; next++) {
            ks_pair pair = self->block_pairs.pairs[next];
            const ks_item_group *lower = &self->groups[pair.first];
            if (lower->block > layout->owned[i]) {
                break;
            }
            ok = lower->block < layout->owned[i] ||
                 add_neighbours(self, lower, &self->groups[pair.second], &found->pool, error);
        }
        found->first[i + 1] = self->result.count;
    }
    found->items = self->result.items;
    return ok;
}

bool ks_neighbourhood_find(ks_neighbourhood *found, const ks_layout *layout, const ks_item *items,
                           size_t count, double reach, ks_error *error) {
    ks_neighbourhood_release(found);
    /* A first guess at the room; pages that stay untouched cost nothing. */
    search self = {.layout = layout, .reach = reach, .result.capacity = count / 4};
    ks_parcel *parcels = NULL;
    int parcel_count = 0;
    bool ok = ks_team_agree(layout->team, group_own(&self, items, count, error), error) &&
              ks_item_swap(layout, self.groups, reach, &self.pool, &parcels, &parcel_count, error);
    if (ok) {
        ok = group_foreign(&self, parcels, parcel_count, error) && pair_groups(&self, error) &&
             list_neighbours(&self, found, error);
        ok = ks_team_agree(layout->team, ok, error);
    }
    ks_box_pairs_release(&self.block_pairs);
    ks_box_pairs_release(&self.item_pairs);
    ks_pool_release(&self.pool);
    if (!ok) {
        ks_neighbourhood_release(found);
    }
    return ok;
}

void ks_neighbourhood_release(ks_neighbourhood *found) {
    ks_pool_release(&found->pool);
    *found = (ks_neighbourhood){0};
}
