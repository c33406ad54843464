/* Where a cloth starts, and which of its particles are pinned. The same on every rank. */
#ifndef KS_SHEET_STAGE_H
#define KS_SHEET_STAGE_H

#include "sheet/cloth.h"

typedef struct ks_pinned {
    ks_site site;
    ks_vec3 from, to;
    int pin;     /* which of the settings' pins holds it */
    bool is_end; /* of a pinned line, or alone */
} ks_pinned;

typedef struct ks_stage {
    const ks_cloth *cloth;
    const ks_drape_settings *settings;
    ks_vec3 axes[3];  /* at the start: along a course, up a wale and out of the face */
    double clearance; /* of the mid-surface from obstacles */
    double standoffs[KS_MAX_OBSTACLES]; /* of the particles, so that cells keep that too */
    ks_pinned *pinned;
    int pinned_count;
    double pin_time; /* in which pins glide to their places */
    ks_pool pool;
} ks_stage;

/* Refuses a start or a pin inside an obstacle, and pins that the cloth cannot reach. Release it
 * even after a failure. */
bool ks_stage_create(ks_stage *stage, const ks_cloth *cloth, const ks_drape_settings *settings,
                     ks_error *error);
void ks_stage_release(ks_stage *stage);

/* Flat, or round for a tube; it may be inside an obstacle. */
ks_vec3 ks_stage_start(const ks_stage *stage, ks_site site);

ks_vec3 ks_stage_pin_at(const ks_stage *stage, const ks_pinned *pinned, double time);

/* Pushes `p` clear of the obstacles. With `before`, their friction holds it back towards there. */
ks_vec3 ks_stage_push_clear(const ks_stage *stage, ks_vec3 p, const ks_vec3 *before);

/* The part of `slip` that friction takes back, where a push along `normal` allows `grip`. */
static inline ks_vec3 ks_friction_move(ks_vec3 slip, ks_vec3 normal, double grip) {
    slip = ks_across(slip, normal);
    double squared = ks_dot(slip, slip);
    return ks_scale(slip, squared > grip * grip ? -grip / sqrt(squared) : -1);
}

#endif
