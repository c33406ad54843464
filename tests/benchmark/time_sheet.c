/* time_sheet CASE WARM_UP STEPS [KEY=VALUE...]: prints the processor time of a plain sheet's step,
 * in ns a particle, after the warm-up's steps. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "case/case.h"
#include "sheet/methods.h"

static bool take_steps(const ks_solver *solver, long count, ks_error *error) {
    bool ok = true;
    for (long i = 0; ok && i < count; i++) {
        ok = solver->step(solver->self, error);
    }
    return ok;
}

static bool time_steps(ks_sheet *sheet, const ks_settings *settings, long warm_up, long steps,
                       ks_error *error) {
    ks_solver solver;
    const double *peak_strain = NULL;
    if (!ks_sheet_stepping_create(&solver, sheet, &settings->solver, &peak_strain, error)) {
        return false;
    }
    bool ok = solver.start(solver.self, error) && take_steps(&solver, warm_up, error);
    const clock_t began = clock();
    if (ok && take_steps(&solver, steps, error)) {
        double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
        ok = printf("%.2f\n", 1e9 * seconds / (double)steps / sheet->owned) > 0;
    } else {
        ok = false;
    }
    solver.destroy(solver.self);
    return ok;
}

int main(int count, char **arguments) {
    ks_team team = ks_team_alone();
    ks_error error = {KS_BAD_INPUT, "usage: time_sheet CASE WARM_UP STEPS [KEY=VALUE...]"};
    ks_case the_case = {0};
    ks_cloth cloth = {0};
    ks_stage stage = {0};
    ks_sheet sheet = {0};
    const ks_drape_settings *drape = &the_case.settings.drape;
    bool ok =
        count >= 4 &&
        ks_case_load(&team, arguments[1], (const char *const *)arguments + 4, &the_case, &error) &&
        ks_cloth_make_plain(&cloth, &drape->sheet, false, &error) &&
        ks_stage_create(&stage, &cloth, drape, &error) &&
        ks_sheet_create(&sheet, &team, &stage, &error) &&
        time_steps(&sheet, &the_case.settings, strtol(arguments[2], NULL, 10),
                   strtol(arguments[3], NULL, 10), &error);
    if (!ok) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    ks_sheet_release(&sheet);
    ks_stage_release(&stage);
    ks_cloth_release(&cloth);
    ks_case_release(&the_case);
    return ok ? KS_OK : (int)error.status;
}
