#include "input/yarn_presets.h"

/* Sources.
 * diameter  1.2 mm at 600 tex is the yarn of the five measured jersey structures in docs/model.md.
 *           Cotton and wool assume the same packing, with the fibres' usual densities: 1.52 and
 *           1.31 g/cm^3 against acrylic's 1.17.
 * bending   0.045 N mm^2 is what Singal et al. (2024), "Programming mechanics in knitted materials,
 *           stitch by stitch", use for their acrylic. It is assumed for cotton and wool.
 * friction  Assumed: 0.3 is a common order for yarn on yarn. */
static const ks_yarn_defaults PRESETS[] = {
    [KS_NO_PRESET] =
        {.diameter = 1.2, .bending = 0.045, .core_share = 1, .firmness = 1, .set = 0.42},
    [KS_ACRYLIC] = {.diameter = 1.2,
                    .bending = 0.045,
                    .core_share = 1,
                    .firmness = 1,
                    .set = 0.42,
                    .friction = 0.3},
    [KS_COTTON] = {.diameter = 1.05,
                   .bending = 0.045,
                   .core_share = 1,
                   .firmness = 1,
                   .set = 0.42,
                   .friction = 0.3},
    [KS_WOOL] = {.diameter = 1.13,
                 .bending = 0.045,
                 .core_share = 1,
                 .firmness = 1,
                 .set = 0.42,
                 .friction = 0.3},
};

const ks_yarn_defaults *ks_yarn_defaults_of(ks_yarn_preset preset) {
    return &PRESETS[preset];
}
