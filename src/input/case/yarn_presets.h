/* What a yarn is taken to be where its case does not say. */
#ifndef KS_INPUT_CASE_YARN_PRESETS_H
#define KS_INPUT_CASE_YARN_PRESETS_H

#include "input/case/settings.h"

#define KS_PRESET_TEX 600

/* Of a yarn of KS_PRESET_TEX. Its section and its bending modulus grow as the count does: the
 * fibres of a spun yarn keep their packing, and each bends by itself. */
typedef struct ks_yarn_defaults {
    double diameter, bending, friction;
    double compressible_bending; /* in place of `bending` for such a yarn; or 0 */
    double fixed_shell_firmness; /* for a case that gives its own core, and no `fill` */
} ks_yarn_defaults;

const ks_yarn_defaults *ks_yarn_defaults_of(ks_yarn_preset preset);

#endif
