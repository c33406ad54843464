#include "input/case/yarn_presets.h"

/* An estimate: the sum over its fibres, which slide freely, at 0.5 tex and 0.06 mN mm^2 each. */
#define SPUN_BENDING 0.072

/* docs/validation.md describes the measurements. The fibre decides a fabric's weight and forces;
 * its relaxed gauge is the same for all. */
static const ks_yarn_defaults PRESETS[] = {
    [KS_NO_PRESET] =
        {
            .diameter = 1.2,  /* the yarn of the five measured jersey densities */
            .bending = 0.045, /* as Singal et al. (2024) use for their acrylic */
            .compressible_bending = SPUN_BENDING,
            .fixed_shell_firmness = 1,
        },
    [KS_ACRYLIC] =
        {
            .diameter = 1.337, /* a hard yarn's fit to KnitDB: 0.4456 mm at 66.7 tex, scaled */
            .bending = 0.045,  /* Singal et al.; that their yarn is of this count is an estimate */
            .friction = 0.3,   /* with the firmness, a fit to their tensile data at their radii */
            .compressible_bending = SPUN_BENDING,
            .fixed_shell_firmness = 2.6,
        },
    /* Fitted to their pearl cotton 3/2, which is 394 tex. Its stitch lengths and radii were taken
     * to be the acrylic's, so the fitted values are estimates. */
    [KS_COTTON] =
        {
            .diameter = 1.05, /* an estimate: the default's packing, at 1.52 g/cm^3 for 1.17 */
            .bending = 0.128, /* the fit, 0.084 N mm^2 at 394 tex, scaled */
            .friction = 0.3,  /* held at the acrylic's in the fit */
            .fixed_shell_firmness = 0.7,
        },
    [KS_WOOL] =
        {
            .diameter = 1.13, /* an estimate: the default's packing, at 1.31 g/cm^3 for 1.17 */
            .bending = 0.045, /* an estimate: the acrylic's */
            .friction = 0.3,  /* likewise */
            .compressible_bending = SPUN_BENDING,
            .fixed_shell_firmness = 1,
        },
};

const ks_yarn_defaults *ks_yarn_defaults_of(ks_yarn_preset preset) {
    return &PRESETS[preset];
}
