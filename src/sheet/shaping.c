#include <string.h>

#include "sheet/catenary.h"
#include "sheet/forces.h"
#include "sheet/methods.h"
#include "sheet/sleeve.h"
#include "solve/fields.h"

enum { BENDING_STAGES = 10 };

typedef struct shaping {
    ks_sheet *sheet;
    double tolerance;
    ks_vec3 *position;
    int64_t iterations;
    ks_evaluation evaluation;
    ks_pool pool;
} shaping;

static void take_points(shaping *self, double residual) {
    memcpy(self->position, self->sheet->points, (size_t)self->sheet->owned * sizeof(ks_vec3));
    self->evaluation = ks_sheet_evaluate(self->sheet);
    self->evaluation.residual = residual;
}

/* The arm bends in stages, so that the series shows the folds grow. */
static void bend_sleeve(shaping *self) {
    ks_sheet *sheet = self->sheet;
    const double share = (double)self->iterations / BENDING_STAGES;
    const ks_sleeve sleeve = ks_sleeve_bent(sheet->stage, share * sheet->settings->elbow_angle);
    for (ks_index i = 0; i < sheet->count; i++) {
        sheet->points[i] = ks_sleeve_point(&sleeve, sheet->sites[i]);
    }
    take_points(self, 1 - share);
}

static bool start(void *context, ks_error *error) {
    (void)error;
    shaping *self = context;
    if (self->sheet->settings->method == KS_SLEEVE) {
        bend_sleeve(self);
    } else {
        ks_catenary_hang(self->sheet);
        take_points(self, 1);
    }
    return true;
}

static bool step(void *context, ks_error *error) {
    (void)error;
    shaping *self = context;
    self->iterations++;
    if (self->sheet->settings->method == KS_SLEEVE) {
        bend_sleeve(self);
    } else {
        ks_sheet_share(self->sheet, self->position);
        take_points(self, ks_catenary_relax(self->sheet, self->iterations - 1));
    }
    return true;
}

static ks_progress progress(const void *context) {
    const shaping *self = context;
    return (ks_progress){.iterations = self->iterations,
                         .evaluation = self->evaluation,
                         .converged =
                             self->iterations > 0 && self->evaluation.residual <= self->tolerance};
}

static int list_fields(void *context, ks_field fields[KS_MAX_FIELDS]) {
    shaping *self = context;
    fields[0] = (ks_field){"position", KS_FLOAT64, true, 3, self->position};
    fields[1] = (ks_field){"iterations", KS_INT64, false, 1, &self->iterations};
    return 2 + ks_evaluation_fields(&self->evaluation, fields + 2);
}

static void destroy(void *context) {
    ks_pool_release(&((shaping *)context)->pool);
}

bool ks_sheet_shaping_create(ks_solver *solver, ks_sheet *sheet, const ks_solver_settings *settings,
                             ks_error *error) {
    shaping made = {.sheet = sheet};
    if (sheet->settings->method == KS_CATENARY) {
        made.tolerance = KS_CATENARY_TOLERANCE * settings->tolerance_scale;
    }
    shaping *self = KS_NEW(&made.pool, shaping, 1);
    made.position = KS_NEW(&made.pool, ks_vec3, sheet->owned);
    if (!ks_team_agree(sheet->layout.team, ks_pool_check(&made.pool, error), error)) {
        ks_pool_release(&made.pool);
        return false;
    }
    *self = made;
    *solver = (ks_solver){.self = self,
                          .layout = &sheet->layout,
                          .position = self->position,
                          .start = start,
                          .step = step,
                          .progress = progress,
                          .fields = list_fields,
                          .destroy = destroy};
    return true;
}
