/* A piece as it is to be knitted: the courses of each section, and the stitches of each course. */
#ifndef KS_DESIGN_DRAFT_H
#define KS_DESIGN_DRAFT_H

#include "design/sections.h"

/* Decreases of up to this many wales at an edge are transferred, and more are bound off. */
enum { KS_MOST_TRANSFERRED = 2 };

typedef struct ks_draft_course {
    int span; /* wales from edge to edge */
    int neck; /* of those, the ones left out in the middle */
    int section;
    int in_band, band_courses; /* among the neighbouring courses of its structure */

    double height, rise; /* of its middle, and of the course itself */
    double pitch;        /* of its wales, if no other structure pulled on it */
    double pull;         /* what that adds to the pitch */
} ks_draft_course;

typedef struct ks_draft {
    ks_piece_section *sections; /* with the starting widths that were left to the count below */
    int *starts;                /* each section's first course, and then the count of courses */
    int section_count;
    ks_draft_course *courses;
    int course_count;
    double length;

    bool is_tube;
    int seams;    /* the lines along which a tube is decreased */
    int repeat;   /* the wales of the widest repeat, and a pair at least */
    double scale; /* of all stitch lengths */
} ks_draft;

static inline const ks_structure *ks_draft_structure(const ks_draft *draft, int course) {
    return draft->sections[draft->courses[course].section].structure;
}

static inline int ks_draft_stitches(const ks_draft *draft, int course) {
    return draft->courses[course].span - draft->courses[course].neck;
}

/* The share of a section's courses that lie under the middle of one of them. */
static inline double ks_draft_share(const ks_draft *draft, int course) {
    const int *start = &draft->starts[draft->courses[course].section];
    return (course - start[0] + 0.5) / (start[1] - start[0]);
}

/* Of the part of a welt that is to have its width; 0 if none is. */
static inline int ks_draft_welt_courses(const ks_draft *draft, int section) {
    const ks_piece_section *welt = &draft->sections[section];
    const int courses = draft->starts[section + 1] - draft->starts[section];
    return (int)ceil(courses * (welt->welt_height / welt->height));
}

/* The wanted height of a section's top. */
static inline double ks_draft_top(const ks_draft *draft, int section) {
    double top = 0;
    for (int s = 0; s <= section; s++) {
        top += draft->sections[s].height;
    }
    return top;
}

static inline double ks_draft_wanted_length(const ks_draft *draft) {
    return ks_draft_top(draft, draft->section_count - 1);
}

/* Where a course belongs, whatever height it came out at. So what is learnt of a corner stays at
 * that corner when the courses are counted anew. */
static inline double ks_draft_aimed_height(const ks_draft *draft, int course) {
    const int section = draft->courses[course].section;
    return ks_draft_top(draft, section) -
           (1 - ks_draft_share(draft, course)) * draft->sections[section].height;
}

static inline double ks_between(const double ends[2], double share) {
    return ends[KS_BOTTOM] + share * (ends[KS_TOP] - ends[KS_BOTTOM]);
}

#endif
