#include "yarn/search/contact_kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "yarn/search/batches.h"

/* A patch with fewer bights of its own cannot fill batches of sixteen. */
enum { LARGE_PATCH = 128 };

/* A trial's best round counts. Each makes a list and presses it, as a moving fabric would. */
enum { ROUNDS = 4, PRESSES = 3 };
static const double TRIAL_SKIN = 0.15; /* in length scales */

static const ks_contact_kernels EIGHT = {"8 lanes", 8, ks_mark_batch_eight, ks_press_list_eight};
static const ks_contact_kernels PAIRED = {"16 lanes in two halves", 16, ks_mark_batch_paired,
                                          ks_press_list_paired};

static const ks_contact_kernels *sixteen(void) {
#ifdef KS_WITH_AVX512
    static const ks_contact_kernels AVX512 = {"16 lanes of AVX-512", 16, ks_mark_batch_avx512,
                                              ks_press_list_avx512};
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq")) {
        return &AVX512;
    }
#endif
    return &PAIRED;
}

static double cpu_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

typedef struct timed_kernels {
    const ks_contact_kernels *kernels;
    ks_quad *force;
    double energy, seconds;
} timed_kernels;

static void run_round(const ks_material *m, const ks_patch *patch, ks_workspace *work,
                      timed_kernels *e) {
    memset(e->force, 0, (size_t)patch->slot_count * sizeof(ks_quad));
    const double start = cpu_seconds();
    const bool made = ks_make_batches(m, patch, e->kernels, TRIAL_SKIN, work);
    for (int i = 0; made && i < PRESSES; i++) {
        e->energy = e->kernels->press(m, patch, work, &work->list, false,
                                      (ks_quad *[]){e->force, e->force});
    }
    e->seconds = ks_min(e->seconds, cpu_seconds() - start);
}

static bool agree(const timed_kernels *a, const timed_kernels *b, int32_t slots) {
    bool same = a->energy == b->energy;
    for (int32_t n = 0; same && n < 3 * slots; n++) {
        same = a->force[n / 3][n % 3] == b->force[n / 3][n % 3];
    }
    return same;
}

/* Sixteen lanes must be faster, and give the same forces. */
static const ks_contact_kernels *hold_trial(const ks_material *m, const ks_patch *patch,
                                            ks_workspace *work, bool reports) {
    timed_kernels narrow = {&EIGHT, work->force, .seconds = INFINITY};
    timed_kernels broad = {sixteen(), work->velocity, .seconds = INFINITY};
    for (int round = 0; round < ROUNDS; round++) {
        run_round(m, patch, work, &narrow);
        run_round(m, patch, work, &broad);
    }
    const bool same = agree(&narrow, &broad, patch->slot_count);
    const timed_kernels *winner = same && broad.seconds < narrow.seconds ? &broad : &narrow;
    if (reports) {
        fprintf(stderr, "knitsim: %s take %.2f times as long as %s, and give %s forces. Using %s\n",
                broad.kernels->name, broad.seconds / narrow.seconds, narrow.kernels->name,
                same ? "the same" : "OTHER", winner->kernels->name);
    }
    return winner->kernels;
}

const ks_contact_kernels *ks_choose_kernels(const ks_material *material, const ks_patch *patch,
                                            ks_workspace *work, ks_error *error) {
    const char *asked = getenv("KNITSIM_KERNELS");
    asked = asked == NULL || asked[0] == '\0' ? "auto" : asked;
    if (strcmp(asked, "8") == 0) {
        return &EIGHT;
    }
    if (strcmp(asked, "16") == 0) {
        return sixteen();
    }
    const bool reports = strcmp(asked, "report") == 0;
    if (!reports && strcmp(asked, "auto") != 0) {
        ks_error_set(error, KS_BAD_INPUT, "KNITSIM_KERNELS is \"%s\". Give auto, report, 8 or 16",
                     asked);
        return NULL;
    }
    if (patch->own_bights < LARGE_PATCH || (!reports && sixteen() == &PAIRED)) {
        return &EIGHT;
    }
    if (work->fastest == NULL) {
        work->fastest = hold_trial(material, patch, work, reports);
    }
    return work->fastest;
}
