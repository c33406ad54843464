/* Sizes each piece of a request in turn, as one search that can stop and resume. */
#include "knitsim/size.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/text.h"
#include "study/size_files.h"
#include "study/size_gauges.h"
#include "study/size_pieces.h"

typedef struct sizing {
    ks_team team;
    const ks_case *given;
    const ks_size_request *request;
    ks_trials trials;
    ks_size_pieces pieces;
    ks_structure *surveyed; /* during its trial */
    ks_pool pool;
} sizing;

/* Of what the rows say, and not of their lines. */
static uint64_t hash_of_table(uint64_t hash, const ks_size_piece *piece, bool has_sections) {
    if (!has_sections) {
        const ks_profile profile = piece->goal.profile;
        return ks_hash_piece(hash, profile.levels, (size_t)profile.count * sizeof(ks_level));
    }
    for (int i = 0; i < piece->table.count; i++) {
        const ks_measurement_row *row = &piece->table.rows[i];
        const double sizes[] = {row->height,   row->widths[0], row->widths[1],
                                row->necks[0], row->necks[1],  row->stitch_length};
        hash = ks_hash_piece(hash, sizes, sizeof sizes);
        hash = ks_hash_piece(hash, row->structure, strlen(row->structure));
    }
    return hash;
}

static void list_request(const void *context, FILE *stream) {
    static const char *const words[] = {
        [KS_VARY_COUNTS] = "counts", [KS_VARY_LENGTHS] = "lengths", [KS_VARY_BOTH] = "both"};
    const sizing *s = context;
    const ks_size_request *request = s->request;
    (void)fprintf(stream, "command: size\n--vary: %s\n", words[request->vary]);
    ks_trials_list_quantity(stream, "--width", request->width, KS_LENGTH);
    ks_trials_list_quantity(stream, "--length", request->length, KS_LENGTH);
    if (request->fashioning != 0) {
        (void)fprintf(stream, "--fashioning: %d\n", s->pieces.items->fashioned_loops);
    }
    uint64_t hash = 0;
    for (const ks_size_piece *p = s->pieces.items; p < s->pieces.items + s->pieces.count; p++) {
        hash =
            *p->subfolder != '\0' ? ks_hash_piece(hash, p->subfolder, strlen(p->subfolder)) : hash;
        hash = hash_of_table(hash, p, request->sections != NULL);
    }
    if (s->pieces.items->table.count > 0) {
        (void)fprintf(stream, "%s: table %016" PRIx64 "\n",
                      request->sections != NULL ? "--sections" : "--widths", hash);
    }
}

static bool open_trials(sizing *s, ks_error *error) {
    ks_trials_reads(&s->trials, s->pieces.items->table.path);
    for (const ks_size_piece *p = s->pieces.items; p < s->pieces.items + s->pieces.count; p++) {
        ks_trials_runs_in(&s->trials, p->subfolder);
        ks_trials_writes(&s->trials, p->subfolder, KS_SCHEDULE_FILE);
        ks_trials_writes(&s->trials, p->subfolder, KS_PROGRAM_FILE);
    }
    if (s->pieces.count > 1) {
        ks_trials_writes(&s->trials, "", KS_SET_FILE);
    }
    return ks_trials_open(&s->trials, s->given, list_request, s, error);
}

static bool survey(void *context, double *figures, ks_error *error) {
    sizing *s = context;
    const bool ok =
        ks_gauges_find(s->given, &s->surveyed->pattern, s->request->vary != KS_VARY_COUNTS,
                       (ks_zone_gauges *)figures, error);
    return ks_team_agree(
        &s->team, ok || ks_fail(error, error->status, "%s: %s", s->given->path, error->message),
        error);
}

/* A structure that an earlier piece had is recalled. */
static bool find_gauges(sizing *s, ks_structure *structure, ks_error *error) {
    ks_case sample = *s->given;
    sample.chart = structure->chart;
    const int count = sample.chart.zone_count * (int)(sizeof(ks_zone_gauges) / sizeof(double));
    s->surveyed = structure;
    return ks_trials_try(&s->trials, &(ks_trial){&sample, "gauges", count, survey, s},
                         (double *)structure->gauges, error);
}

static bool prepare_piece(sizing *s, ks_size_piece *piece, ks_error *error) {
    for (int i = 0; i < piece->structure_count; i++) {
        if (piece->structures[i] != NULL && !find_gauges(s, piece->structures[i], error)) {
            return false;
        }
    }
    if (!piece->is_drafted || s->request->sections != NULL) {
        return true;
    }
    const ks_profile widths = piece->goal.profile;
    const double length = ks_max(piece->goal.length, widths.levels[widths.count - 1].height);
    return ks_team_agree(&s->team,
                         ks_goal_of_widths(widths, length, piece->structures[0],
                                           piece->structures[1], &piece->sections, &s->pool, error),
                         error);
}

static void report_piece(const sizing *s, const ks_size_piece *piece,
                         const ks_size_outcome *found) {
    const ks_measurement_row *row = piece->table.rows;
    if (found->written && s->request->on_piece != NULL) {
        const ks_sized_piece sized = {.piece = row != NULL ? row->piece : "",
                                      .size = row != NULL ? row->size : "",
                                      .subfolder = piece->subfolder,
                                      .outcome = found};
        s->request->on_piece(s->request->context, &sized);
    }
}

/* A piece that misses its size does not keep the rest from being designed. */
static bool size_pieces(sizing *s, ks_size_outcome *outcome, ks_error *error) {
    const ks_size_pieces pieces = s->pieces;
    ks_size_outcome *found = KS_NEW(&s->pool, ks_size_outcome, pieces.count);
    ks_error first_miss = {.status = KS_OK};
    bool ok = ks_team_agree(&s->team, ks_pool_check(&s->pool, error), error);
    for (int i = 0; ok && i < pieces.count; i++) {
        ok = prepare_piece(s, &pieces.items[i], error);
    }
    for (int i = 0; ok && i < pieces.count; i++) {
        const bool met = ks_size_search(&s->trials, s->given, &pieces.items[i], &found[i], error);
        ok = found[i].written;
        first_miss = ok && !met && first_miss.status == KS_OK ? *error : first_miss;
        report_piece(s, &pieces.items[i], &found[i]);
    }
    if (!ok || (pieces.count > 1 && !ks_size_write_set(&s->trials, s->given, pieces.items, found,
                                                       pieces.count, error))) {
        return false;
    }
    *outcome = found[pieces.count - 1];
    return first_miss.status == KS_OK ||
           ks_fail(error, first_miss.status, "%s", first_miss.message);
}

ks_status ks_find_size(MPI_Comm comm, const ks_case *the_case, const ks_size_request *request,
                       const ks_run_options *options, ks_size_outcome *outcome, ks_error *error) {
    *outcome = (ks_size_outcome){0};
    if (options == NULL || options->folder == NULL) {
        ks_error_set(error, KS_BAD_INPUT, "sizing needs a folder. Set it in the options");
        return error->status;
    }
    MPI_Comm own; /* our messages must not meet the caller's */
    MPI_Comm_dup(comm, &own);
    sizing s = {.team = ks_team_of(own), .given = the_case, .request = request};
    ks_trials_begin(&s.trials, &s.team, *options);
    bool ok = ks_size_list_pieces(&s.team, the_case, request, s.trials.options.log, &s.pool,
                                  &s.pieces, error) &&
              open_trials(&s, error) && size_pieces(&s, outcome, error);
    ok = ks_trials_end(&s.trials, ok, error);
    outcome->written = outcome->written && (ok || error->status == KS_NOT_CONVERGED);
    ks_pool_release(&s.pool);
    MPI_Comm_free(&own);
    return ok ? KS_OK : error->status;
}
