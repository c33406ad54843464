#include "study/size_pieces.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "chart/compiler.h"

/* At an edge, as on most fully fashioned knitwear. */
enum { USUAL_FASHIONED_LOOPS = 3 };

static bool is_drafted(const ks_size_request *request) {
    return request->sections != NULL ||
           (request->widths != NULL && request->vary != KS_VARY_LENGTHS);
}

static const char *fault_of(const ks_case *given, const ks_size_request *request) {
    const bool has_table = request->widths != NULL || request->sections != NULL;
    if (!(request->width >= 0 && request->length >= 0) || request->vary > KS_VARY_BOTH ||
        (request->width == 0 && request->length == 0 && !has_table)) {
        return "no size is wanted. Give --width, --length or --widths, or a table of --sections";
    }
    if (request->width > 0 && request->widths != NULL) {
        return "--width and --widths both set the width. Give one";
    }
    if (request->sections != NULL &&
        (request->width > 0 || request->length > 0 || request->widths != NULL)) {
        return "--sections sets every size. Leave out --width, --length and --widths";
    }
    if (request->sections != NULL && request->vary == KS_VARY_LENGTHS) {
        return "sections are shaped by their counts. Use --vary counts or both";
    }
    if (!has_table && (request->piece != NULL || request->size != NULL)) {
        return "--piece and --size choose from a table. Give --sections or --widths";
    }
    if (request->fashioning < KS_UNFASHIONED || request->fashioning > KS_MOST_FASHIONED_LOOPS ||
        (request->fashioning != 0 && !is_drafted(request))) {
        return "--fashioning is for counts that a table shapes, and takes 0 to 12 loops";
    }
    if (given->settings.pins.width > 0 || given->settings.pins.length > 0) {
        return "its pins hold it to a size. Remove pins.width and pins.length";
    }
    if (is_drafted(request) && ks_chart_has_type(&given->chart, KS_NONE)) {
        return "a table can only shape a rectangular chart, and this one has `none`. Use such a "
               "chart, or --widths with --vary lengths";
    }
    return NULL;
}

/* Of the table's names, only letters and digits go into a folder's. */
static void name_piece(ks_size_piece *piece, bool is_in_set) {
    const ks_measurement_row *row = piece->table.rows;
    const char *gap = *row->piece != '\0' && *row->size != '\0' ? ", " : "";
    ks_append(piece->title, sizeof piece->title, "%s%s%s%s", row->piece, gap,
              *row->size != '\0' ? "size " : "", row->size);
    if (!is_in_set) {
        return;
    }
    ks_append(piece->subfolder, sizeof piece->subfolder, "%s%s%s",
              *row->piece != '\0' ? row->piece : "size", *row->size != '\0' ? "-" : "", row->size);
    for (char *c = piece->subfolder; *c != '\0'; c++) {
        const bool is_plain = (unsigned char)*c >= 0x80 || isalnum((unsigned char)*c);
        *c = is_plain || (*c == '-' && c > piece->subfolder) ? *c : '_';
    }
}

static bool check_folders(ks_size_pieces pieces, ks_error *error) {
    for (const ks_size_piece *own = pieces.items; own < pieces.items + pieces.count; own++) {
        for (const ks_size_piece *other = pieces.items; other < own; other++) {
            if (strcasecmp(own->subfolder, other->subfolder) == 0) {
                return ks_fail(error, KS_BAD_INPUT,
                               "%s:%d: this piece and that of line %d would share the folder %s. "
                               "Rename one",
                               own->table.path, own->table.rows->line, other->table.rows->line,
                               own->subfolder);
            }
        }
    }
    return true;
}

static bool read_levels(ks_size_piece *piece, ks_pool *pool, ks_error *error) {
    const ks_piece_table table = piece->table;
    ks_level *levels = KS_NEW(pool, ks_level, table.count);
    for (int i = 0; levels != NULL && i < table.count; i++) {
        levels[i] = (ks_level){table.rows[i].height, table.rows[i].widths[KS_BOTTOM]};
    }
    piece->goal.profile = (ks_profile){levels, table.count};
    const double top = table.rows[table.count - 1].height;
    return ks_pool_check(pool, error) &&
           (piece->goal.length == 0 || top <= piece->goal.length ||
            ks_fail(error, KS_BAD_INPUT,
                    "%s goes up to %g mm, beyond the wanted length of %g mm. Correct either",
                    table.path, top, piece->goal.length));
}

static bool find_structures(ks_size_piece *piece, const ks_case *given, bool has_sections,
                            ks_pool *pool, ks_error *error) {
    const ks_chart *chart = &given->chart;
    piece->structure_count = has_sections ? piece->table.count : piece->is_drafted ? 2 : 1;
    ks_structure **structures = KS_NEW(pool, ks_structure *, piece->structure_count);
    piece->structures = structures;
    piece->palette = ks_palette_copy(chart->zones, chart->zone_count, pool);
    if (!ks_pool_check(pool, error)) {
        return false;
    }
    if (has_sections) {
        return ks_structures_of_sections(piece->table, chart, &piece->palette, structures, pool,
                                         error) &&
               ks_goal_of_sections(piece->table, structures, given->settings.tube, &piece->sections,
                                   pool, error);
    }
    if (piece->is_drafted) {
        return ks_split_off_welt(chart, &structures[0], &structures[1], pool, error);
    }
    structures[0] = ks_structure_of_chart(chart, 0, chart->courses, "", pool, error);
    return structures[0] != NULL;
}

static bool list_pieces(const ks_case *given, const ks_size_request *request,
                        ks_measurements tables, ks_pool *pool, ks_size_pieces *pieces,
                        ks_error *error) {
    const int count = tables.count > 0 ? tables.count : 1;
    *pieces = (ks_size_pieces){KS_NEW(pool, ks_size_piece, count), count};
    const int loops = request->fashioning == 0 ? USUAL_FASHIONED_LOOPS : (int)request->fashioning;
    bool ok = ks_pool_check(pool, error);
    for (int i = 0; ok && i < count; i++) {
        ks_size_piece *piece = &pieces->items[i];
        *piece = (ks_size_piece){.goal = {request->width, request->length, .vary = request->vary},
                                 .is_drafted = is_drafted(request),
                                 .fashioned_loops = loops == KS_UNFASHIONED ? 0 : loops};
        if (tables.count > 0) {
            piece->table = tables.pieces[i];
            name_piece(piece, count > 1);
        }
        ok = (request->widths == NULL || read_levels(piece, pool, error)) &&
             find_structures(piece, given, request->sections != NULL, pool, error);
    }
    return ok && check_folders(*pieces, error);
}

bool ks_size_list_pieces(ks_team *team, const ks_case *given, const ks_size_request *request,
                         FILE *log, ks_pool *pool, ks_size_pieces *pieces, ks_error *error) {
    if (!ks_case_require_fabric(given, error) ||
        (given->settings.has_program && !ks_case_require_chart(given, "`knitsim size`", error))) {
        return false;
    }
    const char *fault = fault_of(given, request);
    if (fault != NULL) {
        return ks_fail(error, KS_BAD_INPUT, "%s: %s", given->path, fault);
    }
    const char *path = request->sections != NULL ? request->sections : request->widths;
    const ks_table_form form = request->sections != NULL ? KS_SECTIONS : KS_WIDTHS_BY_HEIGHT;
    ks_measurements tables = {0};
    if (path != NULL && !(ks_measurements_read(team, path, form, log, pool, &tables, error) &&
                          ks_measurements_pick(&tables, request->piece, request->size, error))) {
        return false;
    }
    return ks_team_agree(team, list_pieces(given, request, tables, pool, pieces, error), error);
}
