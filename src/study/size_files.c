#include "study/size_files.h"

#include "base/text.h"
#include "chart/chart_program.h"
#include "knitsim/error_bar.h"

static bool write_schedule(const char *folder, const ks_finished_design *design, ks_error *error) {
    ks_atomic_file file;
    if (!ks_atomic_open_in(&file, folder, KS_SCHEDULE_FILE, error)) {
        return false;
    }
    ks_write_instructions(file.stream, design);
    return ks_atomic_commit(&file, error);
}

/* A roll may be wider than any machine's program, and its size is no less an answer. */
static bool write_program(const char *folder, const ks_finished_design *design, FILE *log,
                          ks_error *error) {
    ks_atomic_file file;
    ks_error refusal;
    if (!ks_atomic_open_in(&file, folder, KS_PROGRAM_FILE, error)) {
        return false;
    }
    if (ks_chart_write_program(file.stream, design->chart, &design->given->settings, NULL,
                               &refusal)) {
        return ks_atomic_commit(&file, error);
    }
    ks_atomic_discard(&file);
    if (log != NULL) {
        (void)fprintf(log, "knitsim: warning: there is no %s: %s\n", file.path, refusal.message);
    }
    return true;
}

bool ks_size_write_piece(ks_trials *trials, const char *subfolder, const ks_finished_design *design,
                         ks_error *error) {
    char folder[KS_PATH_SIZE];
    FILE *log = trials->options.log;
    if (log != NULL) {
        ks_warn_of_welts(log, design);
    }
    const bool ok =
        trials->team->rank != 0 ||
        (ks_path_join(folder, trials->options.folder, subfolder, error) &&
         write_program(folder, design, log, error) && write_schedule(folder, design, error));
    return ks_team_agree(trials->team, ok, error);
}

static bool write_set(const char *folder, ks_error_bar bar, const ks_size_piece *pieces,
                      const ks_size_outcome *outcomes, int count, ks_error *error) {
    ks_atomic_file file;
    if (!ks_atomic_open_in(&file, folder, KS_SET_FILE, error)) {
        return false;
    }
    (void)fputs("piece,size,folder,wales,courses,body_width_mm,width_bar_mm,length_mm,"
                "length_bar_mm,width_error_mm,length_error_mm,yarn_m,grams\n",
                file.stream);
    for (int i = 0; i < count; i++) {
        const ks_size_outcome *found = &outcomes[i];
        const char *const labels[] = {pieces[i].table.rows->piece, pieces[i].table.rows->size,
                                      pieces[i].subfolder};
        for (size_t n = 0; n < sizeof labels / sizeof *labels; n++) {
            ks_write_csv_field(file.stream, labels[n]);
            (void)fputc(',', file.stream);
        }
        (void)fprintf(file.stream, "%d,%d,%.1f,%.1f,%.1f,%.1f,%.1f,%.1f,%.1f,%.1f\n", found->wales,
                      found->courses, found->body_width, found->body_width * bar.width,
                      found->length, found->length * bar.length, found->width_error,
                      found->length_error, found->yarn_length / 1000, found->grams);
    }
    return ks_atomic_commit(&file, error);
}

bool ks_size_write_set(ks_trials *trials, const ks_case *given, const ks_size_piece *pieces,
                       const ks_size_outcome *outcomes, int count, ks_error *error) {
    const bool ok =
        trials->team->rank != 0 ||
        write_set(trials->options.folder, ks_case_error_bar(given), pieces, outcomes, count, error);
    return ks_team_agree(trials->team, ok, error);
}
