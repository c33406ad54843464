/* Each box is filed under the cell of its low corner. Rows of cells along x are hashed whole, so a
 * search reads a few unbroken stretches of one array. */
#include "contact/box_pairs.h"

#include <stdlib.h>
#include <string.h>

enum { CELLS_A_BOX_ALONG_ROWS = 4, MOST_ROWS = 1 << 20, SHORT_LIST = 48 };

typedef struct entry {
    ks_box grown; /* its high corner moved out by the reach */
    int32_t index;
} entry;

typedef struct ks_box_hash {
    ks_vec3 origin, last_cell, cells_per_mm;
    ks_vec3 span; /* of the largest grown box */
    int row_bits;
    size_t bucket_count;
    uint32_t *first; /* of each bucket, into entries */
    entry *entries;
    size_t first_capacity, entry_capacity;
} box_hash;

typedef struct cell {
    uint32_t x, y, z;
} cell;

static bool is_usable(const ks_box *box) {
    ks_vec3 size = ks_sub(box->high, box->low);
    return size.x >= 0 && size.y >= 0 && size.z >= 0 && size.x + size.y + size.z < INFINITY;
}

static ks_box grow(const ks_box *box, double reach) {
    return (ks_box){box->low, ks_add(box->high, (ks_vec3){reach, reach, reach})};
}

static cell cell_at(const box_hash *hash, ks_vec3 p) {
    ks_vec3 offset = ks_sub(p, hash->origin);
    return (cell){(uint32_t)ks_clamp(offset.x * hash->cells_per_mm.x, 0, hash->last_cell.x),
                  (uint32_t)ks_clamp(offset.y * hash->cells_per_mm.y, 0, hash->last_cell.y),
                  (uint32_t)ks_clamp(offset.z * hash->cells_per_mm.z, 0, hash->last_cell.z)};
}

static size_t row_start(const box_hash *hash, uint32_t y, uint32_t z) {
    return (y * UINT64_C(0x9e3779b97f4a7c15) + z * UINT64_C(0xc13fa9a902a6328f)) >>
           (64 - hash->row_bits);
}

static size_t bucket_of(const box_hash *hash, const ks_box *box) {
    cell at = cell_at(hash, box->low);
    return row_start(hash, at.y, at.z) + at.x;
}

static double fit_axis(double extent, double cell_size, double most_cells, double *last_cell) {
    double cells_per_mm = 1 / ks_max(ks_max(cell_size, extent / most_cells), 1e-300);
    *last_cell = ks_clamp(extent * cells_per_mm, 0, most_cells);
    return cells_per_mm;
}

static void fit_cells(box_hash *hash, const ks_box *boxes, int32_t count, double reach) {
    ks_box corners = ks_box_empty();
    ks_box sizes = {{0, 0, 0}, {0, 0, 0}};
    for (int32_t i = 0; i < count; i++) {
        if (is_usable(&boxes[i])) {
            corners = ks_box_include(corners, boxes[i].low);
            sizes = ks_box_include(sizes, ks_sub(grow(&boxes[i], reach).high, boxes[i].low));
        }
    }
    ks_vec3 extent = ks_sub(corners.high, corners.low);
    ks_vec3 span = hash->span = ks_scale(sizes.high, 1 + 1e-9); /* against rounding */
    hash->origin = corners.low;
    hash->cells_per_mm =
        (ks_vec3){fit_axis(extent.x, span.x / CELLS_A_BOX_ALONG_ROWS,
                           (double)count * CELLS_A_BOX_ALONG_ROWS, &hash->last_cell.x),
                  fit_axis(extent.y, span.y, MOST_ROWS, &hash->last_cell.y),
                  fit_axis(extent.z, span.z, MOST_ROWS, &hash->last_cell.z)};
    hash->row_bits = ilogb((double)count * CELLS_A_BOX_ALONG_ROWS) + 1;
    hash->bucket_count = ((size_t)1 << hash->row_bits) + (size_t)hash->last_cell.x;
}

static bool file_boxes(box_hash *hash, ks_pool *pool, const ks_box *boxes, int32_t count,
                       double reach, ks_error *error) {
    size_t buckets = hash->bucket_count;
    uint32_t *first =
        ks_pool_reserve(pool, hash->first, &hash->first_capacity, buckets + 2, sizeof *first);
    entry *entries =
        ks_pool_reserve(pool, hash->entries, &hash->entry_capacity, (size_t)count, sizeof *entries);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    hash->first = first;
    hash->entries = entries;
    memset(first, 0, (buckets + 2) * sizeof *first);
    for (int32_t i = 0; i < count; i++) {
        if (is_usable(&boxes[i])) {
            first[bucket_of(hash, &boxes[i]) + 2]++;
        }
    }
    for (size_t bucket = 2; bucket < buckets + 2; bucket++) {
        first[bucket] += first[bucket - 1];
    }
    for (int32_t i = 0; i < count; i++) {
        if (is_usable(&boxes[i])) {
            entries[first[bucket_of(hash, &boxes[i]) + 1]++] = (entry){grow(&boxes[i], reach), i};
        }
    }
    return true;
}

/* Without branches, which the processor would guess wrong half the time. */
static size_t scan(const entry *entries, size_t count, entry box, ks_pair *pairs) {
    const ks_box a = box.grown;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const ks_box *b = &entries[i].grown;
        double x = ks_max(a.low.x - b->high.x, b->low.x - a.high.x);
        double y = ks_max(a.low.y - b->high.y, b->low.y - a.high.y);
        double z = ks_max(a.low.z - b->high.z, b->low.z - a.high.z);
        pairs[found] = (ks_pair){box.index, entries[i].index};
        found += (size_t)(ks_max(ks_max(x, y), z) <= 0) & (size_t)(entries[i].index > box.index);
    }
    return found;
}

static int by_second(const void *a, const void *b) {
    return ((const ks_pair *)a)->second - ((const ks_pair *)b)->second;
}

/* Sorts one box's pairs and drops repeats, which come from rows that share buckets. */
static size_t tidy(ks_pair *pairs, size_t count) {
    if (count > SHORT_LIST) {
        qsort(pairs, count, sizeof *pairs, by_second);
    }
    for (size_t i = 1; i < count; i++) {
        int32_t second = pairs[i].second;
        size_t k = i;
        for (; k > 0 && pairs[k - 1].second > second; k--) {
            pairs[k].second = pairs[k - 1].second;
        }
        pairs[k].second = second;
    }
    size_t kept = count > 0;
    for (size_t i = 1; i < count; i++) {
        if (pairs[i].second != pairs[kept - 1].second) {
            pairs[kept++] = pairs[i];
        }
    }
    return kept;
}

static bool make_room(ks_box_pairs *found, size_t count, ks_error *error) {
    if (count <= found->capacity) {
        return true;
    }
    found->pairs =
        ks_pool_reserve(&found->pool, found->pairs, &found->capacity, count, sizeof(ks_pair));
    return ks_pool_check(&found->pool, error);
}

static bool add_pairs_of(ks_box_pairs *found, entry box, ks_error *error) {
    const box_hash *hash = found->hash;
    cell low = cell_at(hash, ks_sub(box.grown.low, hash->span));
    cell high = cell_at(hash, box.grown.high);
    size_t end = found->count;
    for (uint32_t z = low.z; z <= high.z; z++) {
        for (uint32_t y = low.y; y <= high.y; y++) {
            const uint32_t *row = &hash->first[row_start(hash, y, z)];
            size_t count = row[high.x + 1] - row[low.x];
            if (!make_room(found, end + count + 1, error)) {
                return false;
            }
            end += scan(&hash->entries[row[low.x]], count, box, &found->pairs[end]);
        }
    }
    found->count += tidy(&found->pairs[found->count], end - found->count);
    return true;
}

bool ks_box_pairs_find(ks_box_pairs *found, const ks_box *boxes, int32_t count, int32_t leading,
                       double reach, ks_error *error) {
    found->count = 0;
    if (count < 2 || leading < 1) {
        return true;
    }
    if (found->hash == NULL) {
        found->hash = KS_NEW(&found->pool, box_hash, 1);
    }
    bool ok = ks_pool_check(&found->pool, error);
    if (ok) {
        fit_cells(found->hash, boxes, count, reach);
        ok = file_boxes(found->hash, &found->pool, boxes, count, reach, error);
    }
    for (int32_t i = 0; ok && i < leading && i < count; i++) {
        ok =
            !is_usable(&boxes[i]) || add_pairs_of(found, (entry){grow(&boxes[i], reach), i}, error);
    }
    if (!ok) {
        ks_box_pairs_release(found);
    }
    return ok;
}

void ks_box_pairs_release(ks_box_pairs *found) {
    ks_pool_release(&found->pool);
    *found = (ks_box_pairs){0};
}
