#include "solve/settling.h"

enum { ENERGY, WIDTH, LENGTH };

static double range_of(const ks_settling *settling, int quantity) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i <= KS_SETTLING_SAMPLES; i++) {
        low = ks_min(low, settling->samples[i][quantity]);
        high = ks_max(high, settling->samples[i][quantity]);
    }
    return high - low;
}

static int64_t stride_of(const ks_tolerances *tolerances) {
    return (tolerances->window + KS_SETTLING_SAMPLES - 1) / KS_SETTLING_SAMPLES;
}

bool ks_has_settled(const ks_settling *settling, const ks_tolerances *tolerances, int64_t iteration,
                    const ks_evaluation *evaluation) {
    int64_t stride = stride_of(tolerances);
    double elastic = evaluation->total_energy - evaluation->energy[KS_EXTERNAL_ENERGY];
    return iteration % stride == 0 && iteration >= stride * KS_SETTLING_SAMPLES &&
           evaluation->residual <= tolerances->residual &&
           range_of(settling, ENERGY) <= tolerances->energy * elastic &&
           range_of(settling, WIDTH) <= tolerances->outline * evaluation->width &&
           range_of(settling, LENGTH) <= tolerances->outline * evaluation->length;
}

bool ks_settling_update(ks_settling *settling, const ks_tolerances *tolerances, int64_t iteration,
                        const ks_evaluation *evaluation) {
    int64_t stride = stride_of(tolerances);
    if (iteration % stride == 0) {
        double *sample = settling->samples[iteration / stride % (KS_SETTLING_SAMPLES + 1)];
        sample[ENERGY] = evaluation->total_energy;
        sample[WIDTH] = evaluation->width;
        sample[LENGTH] = evaluation->length;
    }
    return ks_has_settled(settling, tolerances, iteration, evaluation);
}
