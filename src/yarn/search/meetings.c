#include "yarn/search/meetings.h"

#include "yarn/search/reach.h"

/* Rare kinds may share a number. */
enum { MOST_UP = 3, MOST_ACROSS = 2, LOOKS = 32 };
enum { KINDS = (2 * MOST_UP + 1) * (2 * MOST_ACROSS + 1) * 2 * LOOKS };

KS_KERNEL ks_meeting meeting_of(const ks_patch *patch, int32_t first, int32_t second) {
    const ks_span *a = &patch->spans[patch->bights[first].span];
    const ks_span *b = &patch->spans[patch->bights[second].span];
    const bool forwards = a == b || ks_same_loop(a->next, b->id);
    const bool backwards = !forwards && ks_same_loop(b->next, a->id);
    return (ks_meeting){backwards ? second : first, (unsigned)(backwards ? first : second),
                        ks_kinship_of(patch, a, b), forwards || backwards};
}

ks_meeting ks_meeting_of(const ks_patch *patch, int32_t first, int32_t second) {
    return meeting_of(patch, first, second);
}

KS_KERNEL int counted_from(int value, int most) {
    return most + (value < -most ? -most : value > most ? most : value);
}

/* Meetings of one kind join bights that look alike and lie alike, or as in a mirror. */
KS_KERNEL uint16_t kind_of(const ks_patch *patch, ks_meeting meeting) {
    const ks_bight *first = &patch->bights[meeting.first];
    const ks_bight *second = &patch->bights[meeting.second];
    const ks_span *a = &patch->spans[first->span];
    const ks_span *b = &patch->spans[second->span];
    const bool leftwards = a->next.wale < a->id.wale;
    const int right = b->id.wale - a->id.wale;
    int lie = counted_from(b->id.course - a->id.course, MOST_UP) * (2 * MOST_ACROSS + 1) +
              counted_from(leftwards ? -right : right, MOST_ACROSS);
    lie = 2 * lie + (leftwards != (b->next.wale < b->id.wale));
    const int looks = 2 * (first->look + 5 * second->look) + (a->lineage.face != b->lineage.face);
    return (uint16_t)(lie * LOOKS + looks % LOOKS);
}

/* The square of the gap between each lane's box and one other. */
KS_KERNEL ks_wide gaps_squared(const ks_wide_box *boxes, ks_quad middle, ks_quad half) {
    const ks_wide3 gap =
        ks_wide3_max(ks_wide3_sub(ks_wide3_abs(ks_wide3_sub(boxes->middle, ks_wide3_splat(middle))),
                                  ks_wide3_add(boxes->half, ks_wide3_splat(half))),
                     ks_wide3_zero());
    return ks_wide3_dot(gap, gap);
}

/* Gives each group of eight bights one box, in a lane of the workspace's outer boxes. */
static void bound_groups(int32_t groups, ks_workspace *work) {
    for (int32_t g = 0; g < groups; g++) {
        const ks_wide_box *box = &work->boxes[g];
        const ks_wide3 high = ks_wide3_add(box->half, box->middle);
        const ks_wide3 negated_low = ks_wide3_sub(box->half, box->middle);
        const ks_quad top = {ks_lane_max(high.x), ks_lane_max(high.y), ks_lane_max(high.z)};
        const ks_quad bottom = {-ks_lane_max(negated_low.x), -ks_lane_max(negated_low.y),
                                -ks_lane_max(negated_low.z)};
        ks_wide_box *outer = &work->outer_boxes[g / KS_LANES];
        ks_set_lane(&outer->middle, g % KS_LANES, (top + bottom) / 2);
        ks_set_lane(&outer->half, g % KS_LANES, (top - bottom) / 2);
    }
}

/* Lists the groups from `group` on that are within `range` of it, and returns how many. */
static int32_t find_groups(ks_workspace *work, int32_t group, int32_t groups, float range) {
    const ks_wide_box *own = &work->outer_boxes[group / KS_LANES];
    const ks_quad middle = ks_lane_of(&own->middle, group % KS_LANES);
    const ks_quad half = ks_lane_of(&own->half, group % KS_LANES);
    int32_t count = 0;
    for (int32_t first = group - group % KS_LANES; first < groups; first += KS_LANES) {
        unsigned lanes =
            ks_lanes_greater(ks_splat(range * range),
                             gaps_squared(&work->outer_boxes[first / KS_LANES], middle, half));
        for (lanes &= ks_first_lanes(groups - first); lanes != 0; lanes &= lanes - 1) {
            work->near_groups[count] = first + __builtin_ctz(lanes);
            count += work->near_groups[count] >= group;
        }
    }
    return count;
}

/* Appends the meetings of one bight with those of up to eight groups. */
static size_t meet(const ks_material *m, const ks_patch *patch, const ks_workspace *work,
                   int32_t bight, const int32_t *groups, int32_t group_count, float skin,
                   ks_candidate *found) {
    const ks_bight_bounds *own = &work->bounds[bight];
    ks_wide gaps[KS_LANES];
    uint64_t near = 0;
    for (int32_t g = 0; g < group_count; g++) {
        gaps[g] = gaps_squared(&work->boxes[groups[g]], own->middle, own->half);
        const unsigned earlier = groups[g] == bight / KS_LANES ? (1U << bight % KS_LANES) - 1 : 0;
        near |= (uint64_t)(ks_lanes_greater(ks_splat((1 + skin) * (1 + skin)), gaps[g]) & ~earlier)
                << g * KS_LANES;
    }
    size_t count = 0;
    for (; near != 0; near &= near - 1) {
        const int n = __builtin_ctzll(near);
        const ks_meeting meeting =
            meeting_of(patch, bight, groups[n / KS_LANES] * KS_LANES + n % KS_LANES);
        const float range = ks_meeting_reach(m, patch, meeting) * m->inverse_reach + skin;
        found[count] = (ks_candidate){meeting, kind_of(patch, meeting)};
        count += gaps[n / KS_LANES][n % KS_LANES] < range * range;
    }
    return count;
}

static void sort_by_kind(const ks_candidate *candidates, size_t count, ks_meeting *sorted) {
    uint32_t next[KINDS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        next[candidates[i].kind + 1]++;
    }
    for (int kind = 0; kind < KINDS; kind++) {
        next[kind + 1] += next[kind];
    }
    for (size_t i = 0; i < count; i++) {
        sorted[next[candidates[i].kind]++] = candidates[i].meeting;
    }
    for (size_t i = count; i % KS_MOST_BREADTH != 0; i++) {
        sorted[i] = sorted[i - 1];
    }
}

bool ks_find_meetings(const ks_material *material, const ks_patch *patch, float skin,
                      ks_workspace *work, size_t *count) {
    const int32_t groups = (patch->bight_count + KS_LANES - 1) / KS_LANES;
    bound_groups(groups, work);
    size_t found = 0;
    int32_t near = 0;
    for (int32_t bight = 0; bight < patch->own_bights; bight++) {
        if (bight % KS_LANES == 0) {
            near = find_groups(work, bight / KS_LANES, groups, 1 + skin);
            if (!KS_RESERVE(&work->pool, work->candidates, work->candidate_capacity,
                            found + (size_t)near * KS_LANES * KS_LANES)) {
                return false;
            }
        }
        for (int32_t g = 0; g < near; g += KS_LANES) {
            found +=
                meet(material, patch, work, bight, work->near_groups + g,
                     near - g < KS_LANES ? near - g : KS_LANES, skin, work->candidates + found);
        }
    }
    ks_contact_list *list = &work->list;
    if (!KS_RESERVE(&work->pool, list->meetings, list->meeting_capacity, found + KS_MOST_BREADTH)) {
        return false;
    }
    sort_by_kind(work->candidates, found, list->meetings);
    *count = found;
    return true;
}
