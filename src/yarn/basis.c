#include "yarn/basis.h"

/* Coefficients of 1, s, s^2 and s^3, in sixths. */
static const double POLYNOMIALS[][4][4] = {
    [KS_B_SPLINE] = {{1, -3, 3, -1}, {4, 0, -6, 3}, {1, 3, 3, -3}, {0, 0, 0, 1}},
    [KS_CATMULL_ROM] = {{0, -3, 6, -3}, {6, 0, -15, 9}, {0, 3, 12, -9}, {0, 0, -3, 3}},
};

ks_weights ks_basis_weights(ks_basis basis, double s, int derivative) {
    const double powers[3][4] = {
        {1, s, s * s, s * s * s}, {0, 1, 2 * s, 3 * s * s}, {0, 0, 2, 6 * s}};
    ks_weights weights = {{0}};
    for (int point = 0; point < 4; point++) {
        for (int power = 0; power < 4; power++) {
            weights.of[point] += POLYNOMIALS[basis][point][power] * powers[derivative][power];
        }
        weights.of[point] /= 6;
    }
    return weights;
}

void ks_difference_weights(ks_weights weights, float of_difference[3]) {
    double tail = 0;
    for (int point = 3; point > 0; point--) {
        tail += weights.of[point];
        of_difference[point - 1] = (float)tail;
    }
}

double ks_simpson_weight(int i, int count) {
    int share = i % 2 == 1 ? 4 : 2;
    return (i == 0 || i == count - 1 ? 1 : share) / (3.0 * (count - 1));
}
