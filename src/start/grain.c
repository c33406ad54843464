#include "start/grain.h"

/* A region is broad enough that a single eyelet or cable does not bend the sheet. */
enum { LEAST_SIDE = 4, MOST_REGIONS = 10000, MARGIN = 2 };

static ks_vec3 neck_of(const ks_loop_row *row) {
    return (ks_vec3){row->neck[0], row->neck[1], 0};
}

/* A loop that is held, crossed or moved out of line needs the room that it has been given. */
static ks_grain grain_of(const ks_loop_row *rows, const ks_loop_row *own) {
    ks_grain grain = KS_UPRIGHT;
    if (own->head == KS_KNITTED && own->rise == 1 && own->via_count == 0 && !own->moved) {
        grain.up = ks_sub(neck_of(&rows[own->holder]), neck_of(own));
    }
    if (own->entry == KS_SINKER && own->exit_join == KS_SINKER) {
        const ks_loop_row *before = &rows[own->previous];
        const ks_loop_row *after = &rows[own->next];
        const int wales = after->knitted_at.wale - before->knitted_at.wale;
        if (before->type != KS_MISS && after->type != KS_MISS && wales != 0 &&
            before->direction == after->direction) {
            grain.along = ks_scale(ks_sub(neck_of(after), neck_of(before)), 1.0 / wales);
        }
    }
    return grain;
}

static ks_pitch_map plan_plane(const ks_loop_table *table) {
    ks_box box = ks_box_empty();
    for (int32_t i = 0; i < table->row_count; i++) {
        box = ks_box_include(box, neck_of(&ks_table_rows(table)[i]));
    }
    const ks_vec3 size = ks_sub(box.high, box.low);
    ks_pitch_map plane = {.side = (int)ks_max(LEAST_SIDE, sqrt(size.x * size.y / MOST_REGIONS)),
                          .origin = ks_sub(box.low, (ks_vec3){MARGIN, MARGIN, 0})};
    plane.columns = (int)(size.x + 2 * MARGIN) / plane.side + 1;
    plane.rows = (int)(size.y + 2 * MARGIN) / plane.side + 1;
    plane.wales = plane.columns * plane.side;
    plane.courses = plane.rows * plane.side;
    return plane;
}

static void add_pitch(ks_pitch *total, ks_pitch pitch, double share) {
    total->wale += share * pitch.wale;
    total->course += share * pitch.course;
}

/* Each region's stiffness counts its loops. Returns the mean pitch. */
static ks_pitch add_loops(ks_pitch_map *plane, const ks_pitch_map *lattice,
                          const ks_loop_table *table) {
    const ks_loop_row *rows = ks_table_rows(table);
    ks_pitch mean = {0, 0};
    for (const ks_loop_row *own = rows; own < rows + table->row_count; own++) {
        const ks_vec3 at = ks_sub(neck_of(own), plane->origin);
        const int region = (int)at.y / plane->side * plane->columns + (int)at.x / plane->side;
        const ks_pitch pitch =
            lattice->pitches[own->place.course / lattice->side * lattice->columns +
                             own->place.wale / lattice->side];
        add_pitch(&mean, pitch, 1.0 / table->row_count);
        if (own->type != KS_MISS) {
            const ks_grain grain = grain_of(rows, own);
            ks_grain *total = &plane->grains[region];
            *total = (ks_grain){ks_add(total->along, grain.along), ks_add(total->up, grain.up)};
            add_pitch(&plane->pitches[region], pitch, 1);
            plane->stiffness[region]++;
        }
    }
    return mean;
}

bool ks_map_grain(ks_pitch_map *plane, const ks_pitch_map *lattice, const ks_loop_table *table,
                  ks_pool *pool, ks_error *error) {
    *plane = plan_plane(table);
    const int regions = plane->columns * plane->rows;
    plane->pitches = KS_NEW(pool, ks_pitch, regions);
    plane->stiffness = KS_NEW(pool, double, regions);
    plane->grains = KS_NEW(pool, ks_grain, regions);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    const ks_pitch mean = add_loops(plane, lattice, table);
    for (int region = 0; region < regions; region++) {
        const double loops = plane->stiffness[region];
        ks_grain *grain = &plane->grains[region];
        ks_pitch *pitch = &plane->pitches[region];
        *grain = loops > 0
                     ? (ks_grain){ks_scale(grain->along, 1 / loops), ks_scale(grain->up, 1 / loops)}
                     : KS_UPRIGHT;
        *pitch = loops > 0 ? (ks_pitch){pitch->wale / loops, pitch->course / loops} : mean;
        plane->stiffness[region] = ks_min(loops / (plane->side * plane->side), 1);
    }
    return true;
}
