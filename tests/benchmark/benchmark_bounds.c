/* Sets a force evaluation and a whole iteration beside what one core can do. The fabric should be
 * too large for the caches. Prints JSON: CPU nanoseconds, flops and bytes are for each stitch.
 *
 * The flops are those of the force kernels alone, and the bytes count each array once, so both are
 * the least that the work can be. */
#include "force_work.h"
#include "solve/minimizer.h"

enum { MOST_ITERATIONS = 100, ROUNDS = 7 };

/* Reads two arrays, each far larger than a cache, and writes one of them. */
static double peak_gigabytes(float *a, const float *b, size_t count) {
    const double start = cpu_nanoseconds();
    for (size_t i = 0; i < count; i += KS_LANES) {
        ks_store(a + i, ks_load(a + i) + ks_load(b + i));
    }
    return 3.0 * sizeof(float) * (double)count / (cpu_nanoseconds() - start);
}

static bool write_peaks(ks_json *json, ks_pool *pool, ks_error *error) {
    const size_t count = (size_t)1 << 26;
    float *arrays = KS_NEW(pool, float, 2 * count);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    for (size_t i = 0; i < 2 * count; i++) {
        arrays[i] = 1; /* or its pages would not be real */
    }
    double gflops = 0;
    double gigabytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        gflops = ks_max(gflops, peak_gflops());
        gigabytes = ks_max(gigabytes, peak_gigabytes(arrays, arrays + count, count));
    }
    ks_json_number(json, "peak_gflops", gflops);
    ks_json_number(json, "peak_gigabytes", gigabytes);
    return true;
}

static bool time_solve(ks_yarn *yarn, ks_progress *progress, double *nanoseconds, ks_error *error) {
    const ks_system system = ks_yarn_system(yarn);
    const ks_tolerances tolerances = ks_yarn_tolerances(1);
    ks_solver solver;
    if (!ks_minimizer_create(&solver, &system, yarn->position, &tolerances, error)) {
        return false;
    }
    const double start = cpu_nanoseconds();
    const bool ok = ks_solve(&solver, MOST_ITERATIONS, error);
    *nanoseconds = cpu_nanoseconds() - start;
    *progress = solver.progress(solver.self);
    solver.destroy(solver.self);
    return ok;
}

/* The first round makes the thinnest lists, which hold through the rest. The fastest counts. */
static bool time_evaluation(ks_yarn *yarn, double *nanoseconds, ks_pool *pool, ks_error *error) {
    ks_vec3 *force = KS_NEW(pool, ks_vec3, yarn->layout.point_count);
    bool ok = ks_pool_check(pool, error);
    for (int owned = 0; owned < yarn->layout.owned_count; owned++) {
        thin_out(&yarn->patches[owned]);
    }
    *nanoseconds = INFINITY;
    for (int round = 0; ok && round < ROUNDS; round++) {
        const double start = cpu_nanoseconds();
        ok = ks_yarn_forces(yarn, 0, yarn->position, NULL, force, NULL, error);
        *nanoseconds = ks_min(*nanoseconds, cpu_nanoseconds() - start);
    }
    return ok;
}

static void write_part(ks_json *json, const char *name, const ks_yarn *yarn, double nanoseconds,
                       double flops, double bytes) {
    ks_json_begin_object(json, name);
    ks_json_number(json, "ns", nanoseconds / (double)yarn->stitch_count);
    ks_json_number(json, "flops", flops / (double)yarn->stitch_count);
    ks_json_number(json, "bytes", bytes / (double)yarn->stitch_count);
    ks_json_end_object(json);
}

static bool run_bench(ks_yarn *yarn, ks_pool *pool, ks_error *error) {
    ks_progress progress;
    double solve = 0;
    double evaluation = 0;
    if (!time_solve(yarn, &progress, &solve, error) ||
        !time_evaluation(yarn, &evaluation, pool, error)) {
        return false;
    }
    const evaluation_work work = work_of(yarn);
    const double iterations = (double)progress.iterations;
    const double evaluations = (double)progress.force_evaluations / iterations;
    const double held = (double)KS_MINIMIZER_BYTES_PER_POINT * yarn->layout.point_count;
    ks_json json = {.stream = stdout};
    ks_json_begin_object(&json, NULL);
    ks_json_integer(&json, "iterations", progress.iterations);
    ks_json_string(&json, "kernels", yarn->patches[0].list.kernels->name);
    write_part(&json, "evaluation", yarn, evaluation, work.flops, work.bytes);
    write_part(&json, "iteration", yarn, solve / iterations, evaluations * work.flops,
               evaluations * work.bytes + held);
    const bool ok = write_peaks(&json, pool, error);
    ks_json_end_object(&json);
    return ok;
}

int main(int argc, char **argv) {
    return run_on_case(argc, argv, run_bench);
}
