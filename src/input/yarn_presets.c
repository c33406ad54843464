#include "input/yarn_presets.h"

/* docs/validation.md describes the measurements, and gives the errors of each fit.
 *
 * Every preset is a hard yarn, as are the fits of gauge. A firmness acts once a case gives a
 * `core_diameter`; the acrylic of the tensile data has a core of 0.24 to 0.47 of its diameter. */
static const ks_yarn_defaults PRESETS[] = {
    [KS_NO_PRESET] =
        {
            .diameter = 1.2,  /* the yarn of the five measured jersey densities */
            .bending = 0.045, /* as Singal et al. (2024) use for their acrylic */
            .core_share = 1,
            .firmness = 1,
            .set = 0.42, /* chosen so that a 1 x 1 rib closes up and lies flat */
        },
    [KS_ACRYLIC] =
        {
            .diameter = 1.337, /* the fit to KnitDB: 0.4456 mm at 66.7 tex, scaled */
            .bending = 0.045,  /* Singal et al.; that their yarn is of this count is an estimate */
            .core_share = 1,
            .firmness = 2.6, /* the fit with friction to their tensile data */
            .friction = 0.3, /* the same fit */
            .set = 0.42,     /* the default, at which the fit to KnitDB was made */
        },
    /* Fitted to their pearl cotton 3/2, which is 394 tex. Its stitch lengths and radii were taken
     * to be the acrylic's, so the fitted values are estimates. */
    [KS_COTTON] =
        {
            .diameter = 1.05, /* an estimate: the default's packing, at 1.52 g/cm^3 for 1.17 */
            .bending = 0.128, /* the fit, 0.084 N mm^2 at 394 tex, scaled */
            .core_share = 1,
            .firmness = 0.7, /* the fit */
            .friction = 0.3, /* held at the acrylic's in the fit */
            .set = 0.42,     /* an estimate: the default, as a hard rib coils with much less */
        },
    /* A hard yarn of this set meets Munden's constants for wet-relaxed worsted, at stitch lengths
     * of 16 to 18 diameters. They say nothing of the count or of any force. */
    [KS_WOOL] =
        {
            .diameter = 1.13, /* an estimate: the default's packing, at 1.31 g/cm^3 for 1.17 */
            .bending = 0.045, /* an estimate: the acrylic's */
            .core_share = 1,
            .firmness = 1,   /* an estimate: the default */
            .friction = 0.3, /* an estimate: the acrylic's */
            .set = 0.42,
        },
};

const ks_yarn_defaults *ks_yarn_defaults_of(ks_yarn_preset preset) {
    return &PRESETS[preset];
}
