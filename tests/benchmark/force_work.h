/* What the benchmarks of the forces share: a clock, the core's peak, and a count of the work. */
#ifndef KS_TESTS_FORCE_WORK_H
#define KS_TESTS_FORCE_WORK_H

#include <time.h>

#include "base/json.h"
#include "knitsim/run.h"
#include "start/scene_setup.h"
#include "yarn/model.h"
#include "yarn/search/contact_kernels.h"

static inline double cpu_nanoseconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* Independent chains of multiply-adds, in eight lanes. */
static inline double peak_gflops(void) {
    enum { CHAINS = 12, STEPS = 500000 };
    volatile float seed = 0.5F;
    ks_wide half = ks_splat(seed);
    ks_wide chains[CHAINS];
    for (int i = 0; i < CHAINS; i++) {
        chains[i] = ks_splat(seed + (float)i);
    }
    double start = cpu_nanoseconds();
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++) {
            chains[i] = ks_fma(chains[i], half, half);
        }
    }
    for (int i = 0; i < CHAINS; i++) {
        seed += ks_lane_sum(chains[i]);
    }
    return 2.0 * KS_LANES * CHAINS * STEPS / (cpu_nanoseconds() - start);
}

/* Its next list will have the thinnest skin. */
static inline void thin_out(ks_patch *patch) {
    patch->listed = false;
    patch->next_skin = 0;
}

/* Of one force evaluation with lists that hold. */
typedef struct evaluation_work {
    double sphere_pairs;
    double flops; /* adds, multiplies, divisions and roots of the default kernels, in all lanes */
    double bytes; /* of every array that it reads or writes, once each */
} evaluation_work;

static inline void count_contacts(const ks_contact_list *list, evaluation_work *work) {
    const double placing = 18, spreading = 24, pushing = 25;
    const double breadth = (double)list->kernels->breadth;
    const ks_bundle *bundle = list->bundles;
    for (const ks_batch *s = list->batches; s < list->batches + list->batch_count; s++) {
        unsigned touched = 0;
        for (const ks_bundle *end = bundle + s->bundle_count; bundle < end; bundle++) {
            const double pairs = breadth * __builtin_popcountll(bundle->mask);
            work->sphere_pairs += pairs;
            work->flops += pairs * pushing;
            if (bundle->touching != 0) {
                touched |=
                    1U << bundle->segments[0] | 1U << (KS_BIGHT_SEGMENTS + bundle->segments[1]);
            }
        }
        for (int n = 0; n < 2 * KS_BIGHT_SEGMENTS; n++) {
            work->flops +=
                breadth * (placing + (touched >> n & 1) * spreading) *
                __builtin_popcount(s->spheres[n / KS_BIGHT_SEGMENTS][n % KS_BIGHT_SEGMENTS]);
        }
        work->bytes +=
            sizeof *s + breadth * sizeof(ks_meeting) + s->bundle_count * (double)sizeof *bundle;
    }
}

static inline evaluation_work work_of(const ks_yarn *yarn) {
    const double segment = 230, set_node = 50, grip = 140, posture = 120;
    const ks_material *m = &yarn->material;
    evaluation_work work = {.bytes = 2.0 * sizeof(ks_vec3) * yarn->layout.point_count};
    for (const ks_patch *p = yarn->patches; p < yarn->patches + yarn->layout.owned_count; p++) {
        work.flops += p->grip_count * grip +
                      p->posture_count * (m->posture_stiffness > 0) * posture +
                      p->own_slots * (segment + (yarn->set_loops != NULL) * set_node);
        const size_t of_slot =
            sizeof *p->point + sizeof *p->rest_length + sizeof(ks_grid_points) / KS_LANES;
        work.bytes += (double)(p->slot_count * of_slot + p->span_count * sizeof(ks_span) +
                               p->bight_count * sizeof(ks_bight) + p->grip_count * sizeof(ks_grip) +
                               p->posture_count * sizeof(ks_posture));
        count_contacts(&p->list, &work);
    }
    return work;
}

/* A program's `main`: it knits the case on one rank and hands the yarn on. */
static inline int run_on_case(int argc, char **argv,
                              bool (*run_bench)(ks_yarn *, ks_pool *, ks_error *)) {
    ks_team team = ks_team_alone();
    ks_case the_case;
    ks_error error = {KS_BAD_INPUT, "arguments: CASE [KEY=VALUE...]"};
    if (argc < 2 ||
        !ks_case_load(&team, argv[1], (const char *const *)argv + 2, &the_case, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return (int)error.status;
    }
    the_case.settings.solver.method = KS_MINIMIZE;
    ks_scene_setup staging = {0};
    ks_yarn *yarn = NULL;
    ks_pool pool = {0};
    bool ok = ks_check(&the_case, 1, &(ks_case_report){0}, &error) == KS_OK &&
              ks_scene_setup_create(&staging, &the_case, &error) &&
              ks_yarn_create(&yarn, &team, &staging.plan, &error) && run_bench(yarn, &pool, &error);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }
    ks_pool_release(&pool);
    ks_yarn_destroy(yarn);
    ks_scene_setup_release(&staging);
    ks_case_release(&the_case);
    return ok ? 0 : (int)error.status;
}

#endif
