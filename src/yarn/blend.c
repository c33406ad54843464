#include "yarn/blend.h"

static bool are_alike(const ks_yarn_settings *a, const ks_yarn_settings *b) {
    return a->diameter == b->diameter && a->core_diameter == b->core_diameter &&
           a->firmness == b->firmness && a->fill == b->fill && a->nesting == b->nesting &&
           a->linear_density == b->linear_density && a->bending == b->bending &&
           a->stretching == b->stretching && a->friction == b->friction && a->set == b->set;
}

/* Over the zones of this yarn and of those that differ from it only in colour. False if there is
 * none. A yarn that only tucks or floats goes by the loops that hold it. */
static bool find_loops(const ks_settings *settings, const ks_chart *chart, int yarn,
                       ks_loop_range *loops) {
    bool used = false;
    *loops = (ks_loop_range){INFINITY, 0};
    for (const ks_zone *zone = chart->zones; zone < chart->zones + chart->zone_count; zone++) {
        bool own = zone->type != KS_NONE && are_alike(ks_yarn_numbered(settings, zone->yarn),
                                                      ks_yarn_numbered(settings, yarn));
        used = used || own;
        if (own && ks_forms_loop(zone->type)) {
            *loops = (ks_loop_range){ks_min(loops->shortest, zone->length),
                                     ks_max(loops->longest, zone->length)};
        }
    }
    if (loops->longest == 0) {
        *loops = (ks_loop_range){ks_shortest_loop(chart), ks_longest_loop(chart)};
    }
    return used;
}

/* Hard yarns of two sizes need the law that varies by lane, which has a core and a shell. */
static void give_shell(ks_material *m, const ks_yarn_settings *yarn) {
    if (m->core_reach == 0 && m->model.contact == KS_SMOOTH_CONTACT) {
        m->core_reach = m->reach;
        m->core_stiffness = m->contact_stiffness;
        m->contact_stiffness = yarn->firmness * m->bending / pow(m->reach, 3);
    }
}

/* As it would be at another reach. Plain spheres have one stiffness at any. */
static double shell_stiffness(const ks_material *m, double reach) {
    return m->contact_stiffness * (m->core_reach > 0 ? pow(m->reach / reach, 3) : 1);
}

static void take_extremes(ks_material *m, const ks_material *own) {
#define GREATEST(member) (m->member = ks_max(m->member, own->member))
#define LEAST(member) (m->member = ks_min(m->member, own->member))
    const double reach = ks_max(m->reach, own->reach);
    m->contact_stiffness = ks_max(shell_stiffness(m, reach), shell_stiffness(own, reach));
    m->reach = reach;
    GREATEST(diameter), GREATEST(core_diameter), GREATEST(linear_density), GREATEST(force_scale);
    GREATEST(stretching), GREATEST(bending), GREATEST(set), GREATEST(yield_strain);
    GREATEST(core_stiffness), GREATEST(barrier_stiffness), GREATEST(contact_damping);
    GREATEST(grip_stiffness), GREATEST(posture_stiffness), GREATEST(tie_stiffness);
    GREATEST(pin_stiffness), GREATEST(support_stiffness);
    LEAST(length_scale), LEAST(hard_diameter), LEAST(clearance), LEAST(core_reach);
    LEAST(slowest_frequency), LEAST(sticking_speed);
#undef GREATEST
#undef LEAST
}

static float share_of(double own, double whole) {
    return whole > 0 ? (float)(own / whole) : 1;
}

static ks_own_yarn describe(const ks_material *own, const ks_material *m) {
    ks_own_yarn yarn = {.bending = share_of(own->bending, m->bending),
                        .stretching = share_of(own->stretching, m->stretching),
                        .set = share_of(own->set, m->set),
                        .weight = share_of(own->linear_density, m->linear_density),
                        .grip = share_of(own->grip_stiffness, m->grip_stiffness),
                        .posture = share_of(own->posture_stiffness, m->posture_stiffness),
                        .softness = share_of(m->contact_stiffness, shell_stiffness(own, m->reach)),
                        .core_reach = (float)own->core_reach,
                        .core_share = (float)own->core_share,
                        .diameter = own->diameter,
                        .fill = own->fill,
                        .hard_diameter = own->hard_diameter};
    memcpy(yarn.reach_of_kin, own->reach_of_kin, sizeof yarn.reach_of_kin);
    return yarn;
}

typedef struct blend {
    const ks_settings *settings;
    const ks_chart *chart;
    double load;
    int first; /* of the yarns that are used */
    bool mixed;
    bool used[KS_MAX_YARNS];
    ks_loop_range loops[KS_MAX_YARNS];
} blend;

static void list_yarns(blend *b) {
    for (int yarn = b->settings->further_yarn_count; yarn >= 0; yarn--) {
        b->used[yarn] = find_loops(b->settings, b->chart, yarn, &b->loops[yarn]);
        b->first = b->used[yarn] ? yarn : b->first;
    }
    for (int yarn = 0; yarn < KS_MAX_YARNS; yarn++) {
        b->mixed |= b->used[yarn] && !are_alike(ks_yarn_numbered(b->settings, yarn),
                                                ks_yarn_numbered(b->settings, b->first));
    }
}

static ks_material material_of(const blend *b, int number) {
    const ks_yarn_settings *yarn = ks_yarn_numbered(b->settings, number);
    ks_material own = ks_lone_material(b->settings, yarn, b->chart, b->loops[number], b->load);
    if (b->mixed) {
        give_shell(&own, yarn);
    }
    return own;
}

static void mix(const blend *b, ks_material *m) {
    double friction = 0;
    int count = 0;
    for (int yarn = 0; yarn < KS_MAX_YARNS; yarn++) {
        if (b->used[yarn]) {
            const ks_material own = material_of(b, yarn);
            take_extremes(m, &own);
            friction += own.friction;
            count++;
        }
    }
    m->mixed = true;
    m->friction = friction / ks_max(count, 1);
    m->damping = m->model.damping > 0 ? m->damping : 2 * m->slowest_frequency * m->linear_density;
}

ks_material ks_blend_yarns(const ks_settings *settings, const ks_chart *chart, double load) {
    blend b = {settings, chart, load, .first = 0};
    list_yarns(&b);
    const ks_material first = material_of(&b, b.first);
    ks_material m = first;
    if (b.mixed) {
        mix(&b, &m);
    }
    for (int yarn = 0; yarn < KS_MAX_YARNS; yarn++) {
        m.yarns[yarn] = describe(&first, &m);
        if (b.mixed && b.used[yarn]) {
            const ks_material own = material_of(&b, yarn);
            m.yarns[yarn] = describe(&own, &m);
        }
    }
    ks_thread_zones(&m, chart);
    return m;
}

void ks_thread_zones(ks_material *material, const ks_chart *chart) {
    for (int zone = 0; zone < chart->zone_count; zone++) {
        material->yarn_of_zone[zone] = (uint8_t)chart->zones[zone].yarn;
    }
}
