#include "design/sections.h"

#include "base/text.h"

/* The share of a section that a join may take from it. */
static const double MOST_JOINED = 0.3;

static bool is_same_structure(const ks_structure *a, const ks_structure *b) {
    const ks_chart *one = &a->chart;
    const ks_chart *other = &b->chart;
    return one->tile_wales == other->tile_wales && one->tile_courses == other->tile_courses &&
           memcmp(one->tile, other->tile, (size_t)one->tile_wales * (size_t)one->tile_courses) == 0;
}

bool ks_structures_of_sections(ks_piece_table table, const ks_chart *given, ks_palette *palette,
                               ks_structure **structures, ks_pool *pool, ks_error *error) {
    for (int i = 0; i < table.count; i++) {
        const ks_measurement_row *row = &table.rows[i];
        structures[i] =
            ks_structure_named(row->structure, row->stitch_length, given, palette, pool, error);
        if (structures[i] == NULL) {
            return ks_fail(error, error->status, "%s:%d: %s", table.path, row->line,
                           error->message);
        }
        for (int earlier = 0; earlier < i; earlier++) {
            if (is_same_structure(structures[earlier], structures[i])) {
                structures[i] = structures[earlier];
            }
        }
    }
    return true;
}

static double or_else(double given, double otherwise) {
    return isnan(given) ? otherwise : given;
}

static ks_trend trend_of(const double widths[2]) {
    if (isnan(widths[KS_BOTTOM]) && !isnan(widths[KS_TOP])) {
        return KS_EITHER_WAY;
    }
    return (ks_trend)((widths[KS_TOP] > widths[KS_BOTTOM]) - (widths[KS_TOP] < widths[KS_BOTTOM]));
}

/* A blank goes on from the section below, and a blank top is as the bottom. */
static ks_piece_section section_of(const ks_measurement_row *row, int index,
                                   const ks_structure *structure, const ks_piece_section *below) {
    const bool goes_on = below != NULL && below->structure == structure;
    ks_piece_section section = {.structure = structure, .height = row->height};
    section.widths[KS_BOTTOM] =
        or_else(row->widths[KS_BOTTOM], goes_on ? below->widths[KS_TOP] : NAN);
    section.widths[KS_TOP] = or_else(row->widths[KS_TOP], section.widths[KS_BOTTOM]);
    section.necks[KS_BOTTOM] =
        or_else(row->necks[KS_BOTTOM], below != NULL ? below->necks[KS_TOP] : 0);
    section.necks[KS_TOP] = or_else(row->necks[KS_TOP], section.necks[KS_BOTTOM]);
    section.trend = trend_of(section.widths);
    section.steps = goes_on && fabs(section.widths[KS_BOTTOM] - below->widths[KS_TOP]) > 0;
    if (*row->section != '\0') {
        ks_append(section.name, KS_NAME_SIZE, "%s", row->section);
    } else {
        ks_append(section.name, KS_NAME_SIZE, "section %d", index + 1);
    }
    return section;
}

static const char *fault_of(const ks_piece_section *section, bool is_first, bool has_count,
                            bool is_tube) {
    if (section->trend == KS_EITHER_WAY && !has_count) {
        return "this section has a top width, but nothing below says how wide it starts. Give its "
               "width";
    }
    if (is_tube && section->necks[KS_BOTTOM] + section->necks[KS_TOP] > 0) {
        return "a tube has no opening for a neck. Leave the neck blank, or knit a flat panel";
    }
    if (is_first && section->necks[KS_BOTTOM] > 0) {
        return "a neck cannot open at the cast-on. Start with a section that has none";
    }
    for (int end = KS_BOTTOM; end <= KS_TOP; end++) {
        if (section->necks[end] >= section->widths[end]) {
            return "its neck is as wide as the piece. The width spans the neck and both shoulders";
        }
    }
    return NULL;
}

/* A straight section that is alone in its structure, beside a structure that has more height. */
static void find_welts(ks_sections sections) {
    for (ks_piece_section *own = sections.items; own < sections.items + sections.count; own++) {
        double others = 0;
        bool is_alone = own->trend == KS_STRAIGHT;
        for (const ks_piece_section *s = sections.items; s < sections.items + sections.count; s++) {
            others += s->structure != own->structure ? s->height : 0;
            is_alone =
                is_alone && (s->structure != own->structure || (s != own - 1 && s != own + 1));
        }
        if (is_alone && others > own->height) {
            own->role = KS_WELT;
            own->welt_height = isnan(own->widths[KS_BOTTOM]) ? 0 : own->height;
        }
    }
}

/* Takes `height` off one end of a section, and gives it to a join. */
static ks_piece_section carve_join(ks_piece_section *from, int end, double height) {
    ks_piece_section join = {.structure = from->structure,
                             .role = KS_JOIN,
                             .trend = KS_EITHER_WAY,
                             .height = ks_min(height, MOST_JOINED * from->height),
                             .widths = {NAN, NAN},
                             .necks = {from->necks[KS_BOTTOM], from->necks[KS_TOP]}};
    const double share = join.height / from->height;
    from->widths[end] += share * (from->widths[!end] - from->widths[end]);
    from->necks[end] += share * (from->necks[!end] - from->necks[end]);
    from->height -= join.height;
    from->welt_height = ks_min(from->welt_height, from->height);
    join.necks[!end] = from->necks[end];
    return join;
}

static void add_joins(ks_piece_goal *goal, ks_pool *pool) {
    ks_sections *joined = &goal->with_joins;
    for (size_t i = 0; i < goal->on_same_needles.count && joined->count >= i; i++) {
        ks_piece_section section = goal->on_same_needles.items[i];
        ks_piece_section *below = i > 0 ? &joined->items[joined->count - 1] : NULL;
        if (below != NULL && below->structure != section.structure &&
            !isnan(below->widths[KS_TOP] + section.widths[KS_BOTTOM])) {
            const double height =
                KS_JOIN_HEIGHT * ks_max(below->widths[KS_TOP], section.widths[KS_BOTTOM]);
            ks_piece_section join = section.role == KS_WELT && below->role != KS_WELT
                                        ? carve_join(below, KS_TOP, height)
                                        : carve_join(&section, KS_BOTTOM, height);
            ks_append(join.name, KS_NAME_SIZE, "from %s to %s", below->name, section.name);
            KS_APPEND(pool, *joined, join);
        }
        KS_APPEND(pool, *joined, section);
    }
    joined->count = joined->count > goal->on_same_needles.count ? joined->count : 0;
}

bool ks_goal_of_sections(ks_piece_table table, ks_structure *const *structures, bool is_tube,
                         ks_piece_goal *goal, ks_pool *pool, ks_error *error) {
    ks_piece_section *sections = KS_NEW(pool, ks_piece_section, table.count);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    bool has_count = false;
    for (int i = 0; i < table.count; i++) {
        sections[i] = section_of(&table.rows[i], i, structures[i], i > 0 ? &sections[i - 1] : NULL);
        const char *fault = fault_of(&sections[i], i == 0, has_count, is_tube);
        has_count = has_count || !isnan(sections[i].widths[KS_BOTTOM]);
        if (fault != NULL) {
            return ks_fail(error, KS_BAD_INPUT, "%s:%d: %s", table.path, table.rows[i].line, fault);
        }
    }
    if (!has_count) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s:%d: no section of this piece has a width. Give one, or check that its "
                       "piece and size are spelt alike in all its rows",
                       table.path, table.rows->line);
    }
    *goal = (ks_piece_goal){.on_same_needles = {sections, (size_t)table.count}};
    find_welts(goal->on_same_needles);
    add_joins(goal, pool);
    return ks_pool_check(pool, error);
}
