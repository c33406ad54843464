#include "sheet/stage.h"

enum { WEDGE_PASSES = 8 };

static const double PIN_SPEED = 250; /* mm/s, on average */
static const double RIPPLE = 0.05;   /* of the spacing */

static void orient(ks_stage *stage) {
    const ks_drape_settings *settings = stage->settings;
    double tilt = settings->tilt + (settings->start == KS_VERTICAL ? KS_PI / 2 : 0);
    double turn = settings->turn;
    stage->axes[0] = (ks_vec3){cos(turn), sin(turn), 0};
    stage->axes[1] = (ks_vec3){-sin(turn) * cos(tilt), cos(turn) * cos(tilt), sin(tilt)};
    stage->axes[2] = ks_cross(stage->axes[0], stage->axes[1]);
}

ks_vec3 ks_stage_start(const ks_stage *stage, ks_site site) {
    const ks_cloth *cloth = stage->cloth;
    ks_vec3 local = {cloth->x[site.column], cloth->y[site.row], 0};
    if (cloth->wraps) {
        double radius = cloth->x[cloth->columns] / KS_PI;
        local = (ks_vec3){radius * sin(local.x / radius), local.y, radius * cos(local.x / radius)};
    } else if (stage->settings->start == KS_VERTICAL) {
        /* A perfectly flat sheet would stand on its edge for ever. */
        local.z = RIPPLE * cloth->spacing * sin(0.31 * site.column + 0.5) * cos(0.23 * site.row);
    }
    ks_vec3 p = ks_add_scaled(stage->settings->centre, stage->axes[0], local.x);
    return ks_add_scaled(ks_add_scaled(p, stage->axes[1], local.y), stage->axes[2], local.z);
}

/* Returns the depth of the deepest push. */
static double push_from_each(const ks_stage *stage, ks_vec3 *p, const ks_vec3 *before) {
    double deepest = 0;
    for (int i = 0; i < stage->settings->obstacle_count; i++) {
        const ks_obstacle *obstacle = &stage->settings->obstacles[i];
        ks_vec3 normal;
        double depth = stage->standoffs[i] - ks_obstacle_distance(obstacle, *p, &normal);
        if (depth > 0) {
            *p = ks_add_scaled(*p, normal, depth);
            if (before != NULL) {
                ks_vec3 slip = ks_sub(*p, *before);
                *p = ks_add(*p, ks_friction_move(slip, normal, obstacle->friction * depth));
            }
            deepest = ks_max(deepest, depth);
        }
    }
    return deepest;
}

ks_vec3 ks_stage_push_clear(const ks_stage *stage, ks_vec3 p, const ks_vec3 *before) {
    for (int pass = 0; pass < WEDGE_PASSES; pass++) {
        if (push_from_each(stage, &p, before) < stage->clearance / 8) {
            return p;
        }
    }
    /* Two obstacles pass it to and fro: the wedge between them is too narrow to enter. */
    return before != NULL ? *before : p;
}

ks_vec3 ks_stage_pin_at(const ks_stage *stage, const ks_pinned *pinned, double time) {
    if (time >= stage->pin_time) {
        return pinned->to;
    }
    double share = time / stage->pin_time;
    return ks_lerp(pinned->from, pinned->to, share * share * (3 - 2 * share));
}

/* The particle nearest to a pin's place, leaving out an axis that the pin spans. */
static ks_site nearest_particle(const ks_cloth *cloth, const ks_drape_pin *pin) {
    const double last[2] = {ks_cloth_cells_across(cloth), cloth->rows - 1};
    ks_site nearest = {0, 0};
    double least = INFINITY;
    for (ks_site site = {0, 0}; site.row < cloth->rows; site.row++) {
        for (site.column = 0; site.column < cloth->columns; site.column++) {
            double across = pin->at[0] < 0 ? 0 : site.column - pin->at[0] * last[0];
            double up = pin->at[1] < 0 ? 0 : site.row - pin->at[1] * last[1];
            if (across * across + up * up < least && ks_cloth_has_particle(cloth, site)) {
                least = across * across + up * up;
                nearest = site;
            }
        }
    }
    return nearest;
}

static void pin_particle(ks_stage *stage, int pin, ks_site site, bool is_end) {
    ks_vec3 start = ks_stage_start(stage, site);
    ks_vec3 move = stage->settings->pins[pin].move;
    int slot = 0;
    while (slot < stage->pinned_count && (stage->pinned[slot].site.column != site.column ||
                                          stage->pinned[slot].site.row != site.row)) {
        slot++;
    }
    stage->pinned_count += slot == stage->pinned_count;
    stage->pinned[slot] = (ks_pinned){site, ks_stage_push_clear(stage, start, NULL),
                                      ks_stage_push_clear(stage, ks_add(start, move), NULL), pin,
                                      is_end || stage->pinned[slot].is_end};
    if (stage->settings->start != KS_FROM_CATENARY) {
        stage->pin_time = ks_max(stage->pin_time, ks_norm(move) / PIN_SPEED);
    }
}

static void place_pin(ks_stage *stage, int pin) {
    const ks_cloth *cloth = stage->cloth;
    const ks_drape_pin *given = &stage->settings->pins[pin];
    const ks_site first = nearest_particle(cloth, given);
    const ks_site step = {given->at[0] < 0, given->at[1] < 0};
    pin_particle(stage, pin, first, true);
    ks_site last = first;
    for (ks_site site = first;
         step.column + step.row > 0 && site.column < cloth->columns && site.row < cloth->rows;
         site = ks_site_plus(site, step.column, step.row)) {
        if (ks_cloth_has_particle(cloth, site)) {
            pin_particle(stage, pin, last = site, false);
        }
    }
    pin_particle(stage, pin, last, true);
}

static bool check_reach(const ks_stage *stage, const ks_pinned *a, const ks_pinned *b,
                        ks_error *error) {
    const ks_cloth *cloth = stage->cloth;
    const ks_drape_settings *settings = stage->settings;
    bool elastic = settings->method == KS_SPRINGS;
    double give = elastic ? settings->stretch_limit : 0;
    double between = hypot(cloth->x[a->site.column] - cloth->x[b->site.column],
                           cloth->y[a->site.row] - cloth->y[b->site.row]);
    double apart = ks_distance(a->to, b->to);
    if ((elastic && give == 0) || apart <= between * (1 + give) + stage->clearance) {
        return true;
    }
    return ks_fail(error, KS_BAD_INPUT,
                   "drape.pins %d and %d end %.1f mm apart, with only %.1f mm of cloth between "
                   "them. Move them closer%s",
                   b->pin + 1, a->pin + 1, apart, between,
                   elastic ? ", or raise drape.stretch_limit" : "");
}

/* The obstacle, from 1, that holds `p` too deep to be nudged out; or 0. */
static int obstacle_holding(const ks_stage *stage, ks_vec3 p) {
    for (int i = 0; i < stage->settings->obstacle_count; i++) {
        ks_vec3 normal;
        if (ks_obstacle_distance(&stage->settings->obstacles[i], p, &normal) < -stage->clearance) {
            return i + 1;
        }
    }
    return 0;
}

static bool check_start(const ks_stage *stage, ks_error *error) {
    const ks_cloth *cloth = stage->cloth;
    for (int i = 0; i < cloth->columns * cloth->rows; i++) {
        const ks_site site = {i % cloth->columns, i / cloth->columns};
        const ks_vec3 p = ks_stage_start(stage, site);
        int obstacle = obstacle_holding(stage, p);
        if (obstacle != 0 && ks_cloth_has_particle(cloth, site)) {
            return ks_fail(
                error, KS_BAD_INPUT,
                "the sheet starts inside obstacle %d of drape.obstacles, at [%.1f, %.1f, "
                "%.1f] mm. Move it with drape.centre",
                obstacle, p.x, p.y, p.z);
        }
    }
    return true;
}

static bool check_pin(const ks_stage *stage, const ks_pinned *pinned, ks_error *error) {
    const ks_vec3 move = stage->settings->pins[pinned->pin].move;
    int obstacle = obstacle_holding(stage, ks_add(ks_stage_start(stage, pinned->site), move));
    if (obstacle != 0) {
        return ks_fail(error, KS_BAD_INPUT,
                       "pin %d of drape.pins ends inside obstacle %d. Change its `move`",
                       pinned->pin + 1, obstacle);
    }
    for (const ks_pinned *other = stage->pinned; other < pinned && pinned->is_end; other++) {
        if (!check_reach(stage, pinned, other, error)) {
            return false;
        }
    }
    return true;
}

bool ks_stage_create(ks_stage *stage, const ks_cloth *cloth, const ks_drape_settings *settings,
                     ks_error *error) {
    *stage = (ks_stage){.cloth = cloth, .settings = settings, .clearance = cloth->thickness / 2};
    orient(stage);
    for (int i = 0; i < settings->obstacle_count; i++) {
        stage->standoffs[i] =
            ks_obstacle_standoff(&settings->obstacles[i], stage->clearance, cloth->cell_diagonal);
    }
    stage->pinned =
        KS_NEW(&stage->pool, ks_pinned, settings->pin_count * (cloth->columns + cloth->rows));
    if (!ks_pool_check(&stage->pool, error)) {
        return false;
    }
    for (int pin = 0; pin < settings->pin_count; pin++) {
        place_pin(stage, pin);
    }
    bool starts_flat = settings->start != KS_FROM_CATENARY && settings->method != KS_CATENARY;
    bool ok = !starts_flat || check_start(stage, error);
    for (int i = 0; ok && i < stage->pinned_count; i++) {
        ok = check_pin(stage, &stage->pinned[i], error);
    }
    return ok;
}

void ks_stage_release(ks_stage *stage) {
    ks_pool_release(&stage->pool);
}
