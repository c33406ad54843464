/* `knitsim drape`: hangs or drops a particle sheet, and fills a run's folder. */
#include "knitsim/drape.h"

#include "case/error_bar.h"
#include "draped/sheet_frame.h"
#include "export/sheet_export.h"
#include "parallel/memory_limit.h"
#include "run/session.h"
#include "sheet/methods.h"
#include "sheet/sleeve.h"
#include "sheet/sweeps.h"
#include "study/check.h"
#include "study/knit_cloth.h"

typedef struct drape {
    ks_team team;
    const ks_case *the_case;
    ks_cloth cloth;
    ks_stage stage;
    ks_sheet sheet;
    ks_solver solver;
    ks_frame frame;
    const double *peak_strain; /* or NULL */

    /* For the summary. */
    ks_box bounds;
    double strain;
    ks_pool pool;
} drape;

static bool check_options(const ks_run_options *options, ks_error *error) {
    return (options != NULL && options->folder != NULL && options->start_from == NULL) ||
           ks_fail(error, KS_BAD_INPUT, "a drape's options need a folder, and no start_from");
}

static bool check_case(const ks_case *the_case, ks_error *error) {
    const ks_settings *settings = &the_case->settings;
    const ks_drape_settings *given = &settings->drape;
    if (!ks_case_require_plain_chart(the_case, "`knitsim drape`", error)) {
        return false;
    }
    if (!settings->has_drape) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s has no `drape` section. Add one, as the cases in inputs/drape do",
                       the_case->path);
    }
    if (settings->has_chart && given->sheet.size[0] + given->sheet.size[1] > 0) {
        return ks_fail(
            error, KS_BAD_INPUT,
            "%s: a knit's size comes from its stitches. Remove drape.sheet.size, and set "
            "chart.size",
            the_case->path);
    }
    if (settings->tube && (given->method == KS_CATENARY || given->start == KS_FROM_CATENARY)) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s: catenaries need a flat piece. Drape a tube by `springs`, `constraints` "
                       "or `sleeve`, from a horizontal or vertical start",
                       the_case->path);
    }
    ks_case_report report;
    return !settings->has_chart || ks_study_vet(the_case, 1, &report, error);
}

static bool check_memory(ks_team *team, const ks_case *the_case, ks_error *error) {
    ks_drape_report report;
    return ks_check_drape(the_case, team->size, &report, error) == KS_OK &&
           (ks_memory_check(team, report.memory_bytes, report.rank_memory_bytes,
                            "lower drape.sheet.particles", error) ||
            ks_fail(error, error->status, "%s: %s", the_case->path, error->message));
}

static bool make_cloth(drape *self, ks_error *error) {
    const ks_settings *settings = &self->the_case->settings;
    const bool tube = settings->tube || settings->drape.method == KS_SLEEVE;
    bool ok = settings->has_chart
                  ? ks_cloth_make_knit(&self->cloth, self->the_case, tube, error)
                  : ks_cloth_make_plain(&self->cloth, &settings->drape.sheet, tube, error);
    return ks_team_agree(&self->team, ok, error);
}

static bool set_stage(drape *self, ks_error *error) {
    const ks_drape_settings *settings = &self->the_case->settings.drape;
    ks_error fault;
    bool ok = ks_stage_create(&self->stage, &self->cloth, settings, &fault) &&
              (settings->method != KS_SLEEVE || ks_sleeve_check(&self->stage, &fault));
    if (!ok) {
        ks_error_set(error, fault.status, "%s: %s", self->the_case->path, fault.message);
    }
    return ks_team_agree(&self->team, ok, error);
}

static bool create_solver(drape *self, ks_error *error) {
    const ks_settings *settings = &self->the_case->settings;
    if (settings->drape.method == KS_CATENARY || settings->drape.method == KS_SLEEVE) {
        return ks_sheet_shaping_create(&self->solver, &self->sheet, &settings->solver, error);
    }
    return ks_sheet_stepping_create(&self->solver, &self->sheet, &settings->solver,
                                    &self->peak_strain, error);
}

static int list_particles(const void *model, ks_cell_range block, ks_id first,
                          ks_numbered_cell *cells) {
    const ks_sheet *sheet = &((const drape *)model)->sheet;
    int count = 0;
    for (int n = 0; n < block.columns * block.rows; n++) {
        ks_site site = {block.column + n % block.columns, block.row + n / block.columns};
        ks_id id = ks_sheet_id(sheet, site);
        if (id >= 0) {
            cells[id - first] = (ks_numbered_cell){site.column, site.row, id, 1};
            count++;
        }
    }
    return count;
}

static bool take_frame(void *model, bool undeformed, ks_frame *frame, ks_error *error) {
    (void)error;
    drape *self = model;
    ks_sheet *sheet = &self->sheet;
    if (undeformed && sheet->settings->method == KS_CATENARY) {
        ks_sheet_lay_out(sheet);
    } else {
        ks_sheet_share(sheet, self->solver.position);
    }
    ks_sheet_frame_update(&self->frame, sheet);
    *frame = self->frame;
    return true;
}

static bool draw_preview(drape *self, const char *folder, ks_error *error) {
    ks_draped draped;
    char path[KS_PATH_SIZE];
    bool ok = ks_draped_read(&draped, &self->team, folder, error) &&
              ks_path_join(path, folder, "preview.png", error) &&
              ks_sheet_picture_write(&self->team, &draped, KS_VIEW_FACE, 0, path, error);
    self->bounds = draped.bounds;
    ks_draped_release(&draped);
    return ok;
}

static bool finish(void *model, const char *folder, const ks_run_outcome *outcome,
                   ks_error *error) {
    (void)outcome;
    drape *self = model;
    ks_frame frame;
    if (!take_frame(self, false, &frame, error)) {
        return false;
    }
    self->strain = ks_sheet_greatest_strain(
        &self->sheet, self->peak_strain != NULL ? KS_EDGE_AND_SHEAR_COLOURS : KS_EDGE_COLOURS);
    return ks_draped_write(&self->sheet, &frame, folder, error) &&
           draw_preview(self, folder, error);
}

static void write_point(ks_json *json, const char *key, ks_vec3 p) {
    ks_json_begin_array(json, key);
    ks_json_number(json, NULL, p.x);
    ks_json_number(json, NULL, p.y);
    ks_json_number(json, NULL, p.z);
    ks_json_end_array(json);
}

static void write_pair(ks_json *json, const char *key, const double pair[2]) {
    ks_json_begin_array(json, key);
    ks_json_number(json, NULL, pair[KS_ACROSS]);
    ks_json_number(json, NULL, pair[KS_UP]);
    ks_json_end_array(json);
}

static void write_material(ks_json *json, const ks_sheet *sheet) {
    const ks_cloth_material mean = ks_cloth_mean_material(sheet->cloth);
    ks_json_number(json, "grams_per_m2", 1e12 * mean.density);
    write_pair(json, "stiffness_n_per_mm", mean.stiffness);
    ks_json_number(json, "shear_n_per_mm", mean.shear);
    write_pair(json, "rigidity_n_mm", mean.rigidity);
    if (sheet->settings->sheet.bending == 0) {
        write_pair(
            json, "bending_length_mm",
            (double[]){ks_bending_length(&mean, KS_ACROSS), ks_bending_length(&mean, KS_UP)});
    }
}

static void summarise(void *model, ks_json *json) {
    const drape *self = model;
    const ks_cloth *cloth = &self->cloth;
    const ks_layout *layout = &self->sheet.layout;
    ks_json_string(json, "method", KS_DRAPE_METHODS[self->sheet.settings->method]);
    if (cloth->wales > 0) {
        ks_json_integer(json, "wales", cloth->wales);
        ks_json_integer(json, "courses", cloth->courses);
        ks_json_string(json, "relaxation", ks_relaxation_name(self->the_case->settings.relaxation));
        ks_error_bar_write(json, self->the_case);
    }
    ks_json_integer(json, "columns", cloth->columns);
    ks_json_integer(json, "rows", cloth->rows);
    ks_json_integer(json, "particles", layout->first_id[layout->block_count]);
    ks_json_number(json, "width_mm", -2 * cloth->x[0]);
    ks_json_number(json, "length_mm", -2 * cloth->y[0]);
    ks_json_number(json, "thickness_mm", cloth->thickness);
    write_material(json, &self->sheet);
    write_point(json, "least_mm", self->bounds.low);
    write_point(json, "greatest_mm", self->bounds.high);
    ks_json_number(json, "max_strain", self->strain);
    if (self->peak_strain != NULL) {
        if (self->sheet.settings->stretch_limit > 0) {
            ks_json_number(json, "peak_strain", *self->peak_strain);
        }
        ks_json_number(json, "time_s", self->solver.progress(self->solver.self).time);
    }
}

static void release(drape *self) {
    if (self->solver.self != NULL) {
        self->solver.destroy(self->solver.self);
    }
    ks_sheet_release(&self->sheet);
    ks_stage_release(&self->stage);
    ks_cloth_release(&self->cloth);
    ks_pool_release(&self->pool);
}

ks_status ks_drape(MPI_Comm comm, const ks_case *the_case, const ks_run_options *options,
                   ks_run_outcome *outcome, ks_error *error) {
    MPI_Comm own;
    MPI_Comm_dup(comm, &own);
    ks_case meant;
    drape self = {.team = ks_team_of(own), .the_case = &meant};
    ks_subject subject = {&self, take_frame, finish, summarise, 0, list_particles};
    ks_run_outcome reached = {0};
    ks_session *session = NULL;
    bool ok = ks_team_agree(&self.team, check_options(options, error), error) &&
              ks_session_case(&self.team, the_case, options, &meant, error) &&
              ks_team_agree(&self.team, check_case(&meant, error), error) &&
              check_memory(&self.team, &meant, error) &&
              ks_session_open(&session, &self.team, &meant, options, error) &&
              make_cloth(&self, error) && set_stage(&self, error) &&
              ks_sheet_create(&self.sheet, &self.team, &self.stage, error) &&
              ks_sheet_frame_create(&self.frame, &self.sheet, &self.pool, error) &&
              create_solver(&self, error);
    subject.evaluated_every = self.peak_strain != NULL ? KS_SHEET_EVALUATED_EVERY : 0;
    ok = ok && ks_session_run(session, &self.solver, &subject, &reached, error);
    ks_session_close(session);
    release(&self);
    MPI_Comm_free(&own);
    if (outcome != NULL) {
        *outcome = reached;
    }
    return ok ? KS_OK : error->status;
}
