/* The width of a piece clear of the flare or roll at its cast-on and bind-off. */
#ifndef KS_MEASURE_BODY_H
#define KS_MEASURE_BODY_H

#include <stdbool.h>

typedef struct ks_body_course {
    double stitches, width;
    int make_up;        /* equal for courses of the same zones */
    bool rolled;        /* its wales curl, on the whole */
    double clear_width; /* found: its width without any flare */
} ks_body_course;

/* Takes the courses that hold stitches, from the cast-on. */
double ks_body_width(ks_body_course *courses, int count);

/* How many courses to leave out at the first (`inwards` 1) or last (-1) end: a tag or cord of a few
 * wales that hangs from the true edge. */
int ks_tag_courses(const ks_body_course *courses, int count, int inwards);

#endif
