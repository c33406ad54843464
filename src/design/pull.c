/* Each course is a spring across the piece, tied to its neighbours by shear. */
#include "design/pull.h"

#include "base/vec3.h"

/* A pull dies away by e within this share of a jersey's width. A structure that lies narrower opens
 * more easily, so in it a pull reaches further in proportion. */
static const double REACH = 0.08;

void ks_find_pull(ks_pulled_course *courses, int count) {
    double widest = 0;
    for (int i = 0; i < count; i++) {
        widest = ks_max(widest, courses[i].rest.wale);
    }
    /* A tridiagonal system: eliminate upwards, and substitute downwards. */
    for (int i = 0; i < count; i++) {
        ks_pulled_course *own = &courses[i];
        const double reach = REACH * own->stitches * widest * widest / own->rest.wale;
        const double spring = pow(own->rest.course / reach, 2);
        const double diagonal = spring + (i + 1 < count) + (i > 0 ? 1 - own[-1].scratch : 0);
        own->scratch = 1 / diagonal;
        own->pitch = (spring * own->rest.wale + (i > 0 ? own[-1].pitch : 0)) / diagonal;
    }
    for (int i = count - 2; i >= 0; i--) {
        courses[i].pitch += courses[i].scratch * courses[i + 1].pitch;
    }
}
