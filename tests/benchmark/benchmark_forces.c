/* Times one force evaluation of a relaxed case on one core, beside the scalar reference given the
 * same segment pairs. Prints JSON: CPU nanoseconds and flops are for each stitch.
 *
 * The kernels are timed with lists that hold, as when the yarn is nearly still; and with lists that
 * are remade each time, as when it moves fast. */
#include "force_work.h"
#include "support/swatch.h"
#include "support/yarn_reference.h"
#include "yarn/kernels.h"
#include "yarn/search/bounds.h"
#include "yarn/search/pair_list.h"

/* The fastest round counts. Repeats keep the cost of reading the clock out of the figures. */
enum { RELAXING_ITERATIONS = 300, ROUNDS = 15, REPEATS = 8, STITCHES_A_ROUND = 4000 };

typedef enum stage {
    GATHER,
    LIST_CHECK,
    TURNS,
    SET,
    RODS,
    SUPPORTS,
    GRIP,
    CONTACT,
    LISTING,
    STAGES
} stage;
static const char *const STAGE_NAMES[STAGES] = {
    "gather", "list_check", "turns", "set", "rods", "supports", "grip", "contact", "listing"};

typedef struct bench {
    ks_yarn *yarn;
    reference scalar;
    ks_pair *marked;      /* patch after patch */
    size_t *first_marked; /* of each patch, and the end */
    bool relists;
    ks_vec3 *force, *scalar_force;
    ks_error *error;
    bool ok;
} bench;

static void evaluate(bench *b) {
    for (int owned = 0; b->relists && owned < b->yarn->layout.owned_count; owned++) {
        b->yarn->patches[owned].listed = false;
    }
    b->ok &= ks_yarn_forces(b->yarn, 0, b->yarn->position, NULL, b->force, NULL, b->error);
}

static void evaluate_scalar_patch(bench *b, int owned) {
    const ks_yarn *yarn = b->yarn;
    const ks_patch *patch = &yarn->patches[owned];
    reference *r = &b->scalar;
    r->slot_count = patch->slot_count;
    r->rest_length = patch->rest_length;
    for (int slot = 0; slot < patch->slot_count; slot++) {
        r->position[slot] = yarn->position[patch->point[slot]];
        r->force[slot] = (ks_vec3){0};
    }
    for (const ks_span *span = patch->spans; span < patch->spans + patch->own_spans; span++) {
        memset(r->bound_off + span->first_slot, span->bound_off, (size_t)span->segments);
    }
    reference_segments(r, &yarn->scene, patch->own_slots);
    reference_contacts(r, b->marked + b->first_marked[owned],
                       b->first_marked[owned + 1] - b->first_marked[owned]);
    for (int i = 0; i < patch->grip_count; i++) {
        reference_grip(r, &patch->grips[i]);
    }
    for (int i = 0; i < patch->posture_count && yarn->material.posture_stiffness > 0; i++) {
        reference_posture(r, &patch->postures[i]);
    }
    for (int i = 0; i < patch->tie_count; i++) {
        reference_tie(r, &patch->ties[i]);
    }
    for (int i = 0; yarn->set_loops != NULL && i < patch->own_spans; i++) {
        size_t number = yarn->first_stitch[owned] + (size_t)i;
        reference_set(r, &yarn->set_loops[number], patch->spans[i].first_slot,
                      patch->spans[i].segments);
    }
    for (int slot = 0; slot < patch->slot_count; slot++) {
        push(&b->scalar_force[patch->point[slot]], r->force[slot], 1);
    }
}

static void evaluate_scalar(bench *b) {
    memset(b->scalar_force, 0, (size_t)b->yarn->layout.point_count * sizeof(ks_vec3));
    for (int owned = 0; owned < b->yarn->layout.owned_count; owned++) {
        evaluate_scalar_patch(b, owned);
    }
}

static double time_evaluation(bench *b, void (*evaluation)(bench *), bool relists) {
    b->relists = relists;
    size_t repeats = 1 + STITCHES_A_ROUND / b->yarn->stitch_count;
    evaluation(b);
    double start = cpu_nanoseconds();
    for (size_t i = 0; i < repeats; i++) {
        evaluation(b);
    }
    return (cpu_nanoseconds() - start) / (double)(repeats * b->yarn->stitch_count);
}

static void run_stage(bench *b, int owned, stage which) {
    ks_yarn *yarn = b->yarn;
    const ks_material *m = &yarn->material;
    ks_patch *patch = &yarn->patches[owned];
    ks_workspace *work = &yarn->work;
    double energy[KS_ENERGY_TERMS] = {0};
    if (which == GATHER) {
        ks_gather_patch(yarn, patch, yarn->position);
    } else if (which == LIST_CHECK) {
        (void)ks_list_holds(m, patch, work);
    } else if (which == CONTACT) {
        ks_add_contacts(m, patch, false, work, energy);
    } else if (which == GRIP) {
        ks_add_grips_and_ties(m, patch, work, energy);
    } else if (which == SUPPORTS) {
        ks_add_supports(m, &yarn->scene, patch, work, energy);
    } else if (which == TURNS) {
        ks_find_turns(patch, work);
    } else if (which == SET && yarn->set_loops != NULL) {
        ks_add_set(yarn->set_loops + yarn->first_stitch[owned], patch, work, energy);
    } else if (which == RODS) {
        ks_add_rods(m, patch, work, energy);
    } else if (which == LISTING) {
        ks_bound_spans(m, patch, work);
        b->ok &= ks_list_pairs(m, patch, work, b->error);
    }
}

static void time_stages(bench *b, double least[STAGES]) {
    double spent[STAGES] = {0};
    for (int owned = 0; owned < b->yarn->layout.owned_count; owned++) {
        for (stage which = 0; which < STAGES; which++) {
            double start = cpu_nanoseconds();
            for (int i = 0; i < REPEATS; i++) {
                run_stage(b, owned, which);
            }
            spent[which] += cpu_nanoseconds() - start;
        }
    }
    for (stage which = 0; which < STAGES; which++) {
        least[which] =
            ks_min(least[which], spent[which] / (double)(REPEATS * b->yarn->stitch_count));
    }
}

static void write_work(bench *b, ks_json *json) {
    ks_yarn *yarn = b->yarn;
    double slots = 0;
    double touching = 0;
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        touching += (double)count_touching(&b->scalar, yarn, &yarn->patches[owned]);
        slots += yarn->patches[owned].slot_count;
    }
    const double stitches = (double)yarn->stitch_count;
    const evaluation_work work = work_of(yarn);
    ks_json_number(json, "slots", slots / stitches);
    ks_json_number(json, "listed_pairs",
                   (double)b->first_marked[yarn->layout.owned_count] / stitches);
    ks_json_number(json, "sphere_pairs", work.sphere_pairs / stitches);
    ks_json_number(json, "touching_pairs", touching / stitches);
    ks_json_number(json, "flops", work.flops / stitches);
}

/* In force scales. It shows that the two did the same work, but for pins and the heading. */
static double greatest_difference(const bench *b) {
    double greatest = 0;
    for (ks_index i = 0; i < b->yarn->layout.point_count; i++) {
        greatest = ks_max(greatest, ks_distance(b->force[i], b->scalar_force[i]));
    }
    return greatest / b->yarn->material.force_scale;
}

static void measure(bench *b, ks_json *json) {
    double tuned[2] = {INFINITY, INFINITY};
    double scalar = INFINITY;
    double peak = 0;
    double stages[STAGES];
    for (stage which = 0; which < STAGES; which++) {
        stages[which] = INFINITY;
    }
    for (int round = 0; round < ROUNDS; round++) {
        time_stages(b, stages);
        scalar = ks_min(scalar, time_evaluation(b, evaluate_scalar, false));
        for (int relists = 0; relists < 2; relists++) {
            tuned[relists] = ks_min(tuned[relists], time_evaluation(b, evaluate, relists));
        }
        peak = ks_max(peak, peak_gflops());
    }
    ks_json_begin_object(json, NULL);
    ks_json_integer(json, "stitches", (int64_t)b->yarn->stitch_count);
    ks_json_number(json, "evaluation_ns", tuned[0]);
    ks_json_number(json, "reference_ns", scalar);
    ks_json_number(json, "relisting_evaluation_ns", tuned[1]);
    double kernels = 0;
    ks_json_begin_object(json, "by_kernel_ns");
    for (stage which = 0; which < LISTING; which++) {
        ks_json_number(json, STAGE_NAMES[which], stages[which]);
        kernels += stages[which];
    }
    ks_json_end_object(json);
    ks_json_number(json, "kernel_ns", kernels);
    ks_json_number(json, "listing_ns", stages[LISTING]);
    write_work(b, json);
    ks_json_number(json, "peak_gflops", peak);
    ks_json_number(json, "force_difference", greatest_difference(b));
    ks_json_end_object(json);
}

/* The lists are made afresh first, so that they stay the same through all the rounds. */
static void collect_marked_pairs(bench *b, ks_pool *pool) {
    int blocks = b->yarn->layout.owned_count;
    size_t listed = 0;
    for (int owned = 0; owned < blocks; owned++) {
        thin_out(&b->yarn->patches[owned]);
        run_stage(b, owned, GATHER);
        run_stage(b, owned, LIST_CHECK);
        run_stage(b, owned, LISTING);
        listed += b->yarn->patches[owned].list.near_count;
    }
    b->marked = KS_NEW(pool, ks_pair, listed);
    b->first_marked = KS_NEW(pool, size_t, blocks + 1);
    size_t count = 0;
    for (int owned = 0; b->marked != NULL && b->first_marked != NULL && owned < blocks; owned++) {
        const size_t near = ks_spell_pairs(&b->yarn->patches[owned], KS_NEAR, &b->yarn->work);
        memcpy(b->marked + count, b->yarn->work.pairs, near * sizeof(ks_pair));
        count += near;
        b->first_marked[owned + 1] = count;
    }
}

static bool run_bench(ks_yarn *yarn, ks_pool *pool, ks_error *error) {
    if (!relax_yarn(yarn, RELAXING_ITERATIONS, error)) {
        return false;
    }
    bench b = {.yarn = yarn, .error = error, .ok = true};
    b.scalar = reference_of(&yarn->material, yarn->work.capacity, pool);
    b.force = KS_NEW(pool, ks_vec3, yarn->layout.point_count);
    b.scalar_force = KS_NEW(pool, ks_vec3, yarn->layout.point_count);
    collect_marked_pairs(&b, pool);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    measure(&b, &(ks_json){.stream = stdout});
    return b.ok;
}

int main(int argc, char **argv) {
    return run_on_case(argc, argv, run_bench);
}
