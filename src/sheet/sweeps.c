#include "sheet/sweeps.h"

#include <string.h>

enum { EVENING_SWEEPS = 200 };

static const double SMOOTHING = 0.125; /* flattens the finest zigzag in one pass */

/* Moves the ends of each link `share` of the way to a length of `ratio` times its rest. */
static inline void sweep_colour(ks_sheet *sheet, int colour, double ratio, double share,
                                bool only_shorten) {
    ks_vec3 *points = sheet->points;
    const ks_link *end = sheet->links + sheet->first_link[colour + 1];
    for (const ks_link *link = sheet->links + sheet->first_link[colour]; link < end; link++) {
        ks_vec3 span = ks_sub(points[link->second], points[link->first]);
        double squared = ks_dot(span, span);
        double wanted = link->rest * ratio;
        if (only_shorten && squared <= wanted * wanted) {
            continue;
        }
        double first = sheet->mobility[link->first];
        double second = sheet->mobility[link->second];
        double length = sqrt(squared);
        double resistance = length * (first + second);
        if (resistance > 0) {
            double pull = share * (length - wanted) / resistance;
            points[link->first] = ks_add_scaled(points[link->first], span, pull * first);
            points[link->second] = ks_add_scaled(points[link->second], span, -pull * second);
        }
    }
    ks_sheet_share(sheet, NULL);
}

void ks_sheet_restore_lengths(ks_sheet *sheet, double diagonal_share) {
    for (int colour = KS_EDGE_AND_SHEAR_COLOURS - 1; colour >= 0; colour--) {
        sweep_colour(sheet, colour, 1, colour < KS_EDGE_COLOURS ? 1 : diagonal_share, false);
    }
}

void ks_sheet_smooth(ks_sheet *sheet) {
    memset(sheet->sums, 0, (size_t)sheet->count * sizeof *sheet->sums);
    for (size_t i = 0; i < sheet->hinge_count; i++) {
        const ks_hinge *hinge = &sheet->hinges[i];
        ks_vec3 *sums = sheet->sums;
        ks_vec3 pull = ks_scale(ks_hinge_offset(hinge, sheet->points), SMOOTHING);
        sums[hinge->middle] = ks_sub(sums[hinge->middle], pull);
        sums[hinge->before] = ks_add_scaled(sums[hinge->before], pull, 1 - hinge->share);
        sums[hinge->after] = ks_add_scaled(sums[hinge->after], pull, hinge->share);
    }
    for (ks_index i = 0; i < sheet->owned; i++) {
        sheet->points[i] = ks_add_scaled(sheet->points[i], sheet->sums[i], sheet->mobility[i] > 0);
    }
    ks_sheet_share(sheet, NULL);
}

void ks_sheet_limit_strain(ks_sheet *sheet, int colours, double strain) {
    for (int colour = 0; colour < colours; colour++) {
        sweep_colour(sheet, colour, 1 + strain, 1, true);
    }
}

static double squared_ratio(const ks_sheet *sheet, const ks_link *link) {
    ks_vec3 span = ks_sub(sheet->points[link->second], sheet->points[link->first]);
    return ks_dot(span, span) / (link->rest * link->rest);
}

double ks_sheet_greatest_strain(const ks_sheet *sheet, int colours) {
    double greatest = 0;
    for (size_t i = 0; i < sheet->first_link[colours]; i++) {
        greatest = ks_max(greatest, squared_ratio(sheet, &sheet->links[i]));
    }
    ks_team_reduce(sheet->layout.team, NULL, 0, &greatest, 1);
    return sqrt(greatest) - 1;
}

void ks_sheet_strains(const ks_sheet *sheet, float *strain) {
    for (ks_index i = 0; i < sheet->owned; i++) {
        strain[i] = -1;
    }
    for (size_t i = 0; i < sheet->first_link[KS_EDGE_AND_SHEAR_COLOURS]; i++) {
        const ks_link *link = &sheet->links[i];
        const ks_index ends[2] = {link->first, link->second};
        for (int end = 0; end < 2; end++) {
            if (ends[end] < sheet->owned) {
                strain[ends[end]] =
                    (float)ks_max(strain[ends[end]], sqrt(squared_ratio(sheet, link)) - 1);
            }
        }
    }
}

/* Zones of different gauge do not fit the flat pattern's even lines, until they are eased. */
void ks_sheet_lay_out(ks_sheet *sheet) {
    for (ks_index i = 0; i < sheet->count; i++) {
        sheet->points[i] = ks_stage_start(sheet->stage, sheet->sites[i]);
    }
    ks_sheet_hold_pins(sheet, 0);
    for (int i = 0; i < EVENING_SWEEPS && sheet->cloth->cells != NULL; i++) {
        ks_sheet_restore_lengths(sheet, 1);
    }
    ks_sheet_clear_obstacles(sheet, NULL);
}
