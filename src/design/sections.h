/* A piece of a garment as sections from the cast-on up, each with a structure, a height and its
 * widths. sections.c takes them from a table of sections, and sections_of_widths.c from a chart and
 * a table of widths. */
#ifndef KS_DESIGN_SECTIONS_H
#define KS_DESIGN_SECTIONS_H

#include "base/list.h"
#include "design/shape.h"
#include "design/structure.h"
#include "input/table/measurements.h"

typedef enum ks_section_role {
    KS_BODY,
    KS_WELT, /* a band on one count, such as a cuff. Its width is its mean, since it flares */
    KS_JOIN  /* goes from the count below it to the one above, and has no width to meet */
} ks_section_role;

typedef enum ks_trend { KS_NARROWS = -1, KS_STRAIGHT, KS_WIDENS, KS_EITHER_WAY } ks_trend;

typedef struct ks_piece_section {
    char name[KS_NAME_SIZE];
    const ks_structure *structure;
    ks_section_role role;
    ks_trend trend; /* of its count */
    bool steps;     /* it may start with a bind-off or a cast-on */
    double height;
    double widths[2];   /* over any neck; NAN where it takes the count of its neighbour */
    double necks[2];    /* of an opening in its middle, or 0 */
    double welt_height; /* of the part of a welt that is to have its width; 0 if none is */
} ks_piece_section;

typedef KS_LIST(ks_piece_section) ks_sections;

/* Where the structure changes, a knitter would go on with the same needles. Only if that misses the
 * widths is the count changed there, by a join. */
typedef struct ks_piece_goal {
    ks_sections on_same_needles, with_joins; /* the latter may be empty */
} ks_piece_goal;

/* A join is this share of the width high, which is about as far as one structure pulls another. */
#define KS_JOIN_HEIGHT 0.08

/* One structure for each row, in `pool`. Rows that are knitted alike share one. */
bool ks_structures_of_sections(ks_piece_table table, const ks_chart *given, ks_palette *palette,
                               ks_structure **structures, ks_pool *pool, ks_error *error);

bool ks_goal_of_sections(ks_piece_table table, ks_structure *const *structures, bool is_tube,
                         ks_piece_goal *goal, ks_pool *pool, ks_error *error);

/* The body of a chart, and its welt or NULL. */
bool ks_split_off_welt(const ks_chart *given, ks_structure **body, ks_structure **welt,
                       ks_pool *pool, ks_error *error);

/* The structures have their gauges. */
bool ks_goal_of_widths(ks_profile widths, double length, const ks_structure *body,
                       const ks_structure *welt, ks_piece_goal *goal, ks_pool *pool,
                       ks_error *error);

#endif
