#include "export/report.h"

#include "base/atomic_file.h"
#include "export/outline.h"
#include "export/sheet_export.h"
#include "export/yarn_picture.h"
#include "store/folder.h"

/* Writes ",%.6f" so that it stops at `end`, and returns where it begins. A long roll has so many
 * courses that printf would keep all the other ranks waiting. */
static char *prepend_field(char *end, double value) {
    const long long millionths = llrint(fabs(value) * 1e6);
    int place = -6;
    for (long long rest = millionths; rest > 0 || place <= 0; rest /= 10, place++) {
        if (place == 0) {
            *--end = '.';
        }
        *--end = (char)('0' + rest % 10);
    }
    if (value < 0) {
        *--end = '-';
    }
    *--end = ',';
    return end;
}

static bool write_widths(const ks_course_size *courses, int count, const char *folder,
                         ks_error *error) {
    ks_atomic_file file;
    if (!ks_atomic_open_in(&file, folder, KS_WIDTHS_FILE, error)) {
        return false;
    }
    fputs("course,height_mm,width_mm,projected_width_mm\n", file.stream);
    for (int i = 0; i < count; i++) {
        char row[96];
        char *end = row + sizeof row;
        char *start = end - 1;
        *start = '\n';
        start = prepend_field(start, courses[i].projected_width);
        start = prepend_field(start, courses[i].width);
        start = prepend_field(start, courses[i].height);
        for (int rest = i + 1; rest > 0; rest /= 10) {
            *--start = (char)('0' + rest % 10);
        }
        fwrite(start, 1, (size_t)(end - start), file.stream);
    }
    return ks_atomic_commit(&file, error);
}

static bool report_sizes(ks_team *team, const ks_result *result, const char *folder,
                         ks_measures *measures, ks_error *error) {
    char path[KS_PATH_SIZE];
    ks_pool pool = {0};
    ks_outline outline = {0};
    ks_course_size *courses =
        KS_NEW(&pool, ks_course_size, team->rank == 0 ? result->grid.rows : 0);
    bool ok =
        ks_team_agree(team, ks_pool_check(&pool, error), error) &&
        ks_measure_and_outline(team, result, measures, courses, &outline, error) &&
        (team->rank != 0 ||
         (write_widths(courses, result->grid.rows, folder, error) &&
          ks_path_join(path, folder, KS_OUTLINE_FILE, error) &&
          ks_outline_write_svg(&outline, ks_relaxation_name(result->relaxation), path, error)));
    ks_pool_release(&outline.pool);
    ks_pool_release(&pool);
    return ks_team_agree(team, ok, error);
}

static bool report_picture(ks_team *team, const ks_result *result, bool draped, const char *folder,
                           ks_error *error) {
    const ks_camera camera =
        draped ? ks_sheet_camera(KS_VIEW_FACE, 0) : ks_camera_of(KS_VIEW_FACE, 0);
    char path[KS_PATH_SIZE];
    ks_cell_range everything = {0, 0, result->grid.columns, result->grid.rows};
    return ks_path_join(path, folder, "preview.png", error) &&
           ks_yarn_picture_write(team, result, everything, camera, path, error);
}

bool ks_report_knitting(const ks_knitting *knitting, const ks_case *knit_case,
                        const ks_condition *condition, const char *folder, ks_measures *measures,
                        ks_error *error) {
    ks_team *team = knitting->layout->team;
    char path[KS_PATH_SIZE];
    ks_result result;
    /* A drape replaces the case's support. Were it stored as `flat`, sizes would be taken in the
     * plane of plates that are not there. */
    const bool draped = knit_case->drape_hash != 0;
    ks_settings settings = knit_case->settings;
    settings.support = draped ? KS_FREE : settings.support;
    if (!ks_path_join(path, folder, KS_RESULT_NAME, error) ||
        !ks_result_write(path, knitting, &knit_case->chart, &settings, condition, error) ||
        !ks_result_reopen(&result, team, path, error)) {
        return false;
    }
    bool ok = report_sizes(team, &result, folder, measures, error) &&
              report_picture(team, &result, draped, folder, error);
    ks_result_close(&result);
    return ok;
}
