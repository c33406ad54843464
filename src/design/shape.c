#include "design/shape.h"

#include "base/vec3.h"

double ks_profile_at(ks_profile profile, double height) {
    const ks_level *below = profile.levels;
    const ks_level *above = profile.levels + profile.count - 1;
    if (height <= below->height || height >= above->height) {
        return height <= below->height ? below->width : above->width;
    }
    while (above - below > 1) {
        const ks_level *middle = below + (above - below) / 2;
        *(middle->height <= height ? &below : &above) = middle;
    }
    double share = (height - below->height) / (above->height - below->height);
    return below->width + share * (above->width - below->width);
}

double ks_shape_width(ks_shape shape) {
    double width = 0;
    for (int course = 0; course < shape.courses.count; course++) {
        width = ks_max(width, shape.courses.levels[course].width);
    }
    return width;
}
