/* The links, hinges and panels that stand for a material. */
#include <float.h>

#include "sheet/sheet.h"

/* What the cells on the two sides give the edge that leaves a site along an axis. */
typedef struct edge {
    double length;                          /* 0 if there is no such edge */
    double stiffness, stiffening, rigidity; /* of its whole breadth */
} edge;

static ks_site along(ks_site site, int axis, int steps) {
    return axis == KS_ACROSS ? ks_site_plus(site, steps, 0) : ks_site_plus(site, 0, steps);
}

static edge edge_from(const ks_sheet *sheet, ks_site site, int axis) {
    edge found = {0};
    int sides = 0;
    for (int side = -1; side <= 0; side++) {
        const ks_cloth_material *material =
            ks_cloth_cell(sheet->cloth, along(site, 1 - axis, side));
        if (material != NULL) {
            double breadth = material->cell[1 - axis] / 2;
            double aspect = material->cell[axis] / material->cell[1 - axis];
            double of_diagonals = ks_sheet_buckles(sheet) ? 0 : material->shear * aspect * aspect;
            double stiffness = material->stiffness[axis];
            found.length += material->cell[axis];
            found.stiffness += breadth * ks_max(stiffness - of_diagonals, stiffness / 10);
            found.stiffening += breadth * stiffness * material->stiffening[axis];
            found.rigidity += breadth * material->rigidity[axis];
            sides++;
        }
    }
    if (sides > 0) {
        found.length /= sides;
        /* Two bending springs span the edge, and each stretches twice as far. */
        double shared = found.length * (1 + 4 * sheet->settings->sheet.bending);
        found.stiffness /= shared;
        found.stiffening /= shared;
    }
    return found;
}

/* The finest wrinkle that the lattice can draw has two cells to a half wave. Cloth gives way to
 * finer ones unseen, so an edge bears no more than Euler's load for that length. As rigid struts,
 * the edges would lock the sheet, which could then fold along its rows and columns alone. */
static double buckling_of(const ks_sheet *sheet, edge spring) {
    if (!ks_sheet_buckles(sheet) || spring.rigidity == 0) {
        return FLT_MAX;
    }
    const double half_wave = 2 * spring.length;
    return KS_PI * KS_PI * spring.rigidity / (half_wave * half_wave) / spring.stiffness;
}

static void add_link(ks_sheet *sheet, int colour, ks_site from, ks_site to, edge spring) {
    ks_index first = ks_sheet_index(sheet, from);
    ks_index second = ks_sheet_index(sheet, to);
    if (first >= 0 && second >= 0 && (first < sheet->owned || second < sheet->owned)) {
        sheet->links[sheet->first_link[colour + 1]++] =
            (ks_link){first,
                      second,
                      spring.length,
                      (float)spring.stiffness,
                      (float)(spring.stiffening / (spring.length * spring.length)),
                      (float)buckling_of(sheet, spring)};
    }
}

static void add_diagonal(ks_sheet *sheet, int colour, ks_site cell, int from_corner) {
    const ks_cloth_material *material = ks_cloth_cell(sheet->cloth, cell);
    if (material != NULL) {
        double width = material->cell[KS_ACROSS];
        double height = material->cell[KS_UP];
        double squared = width * width + height * height;
        edge spring = {.length = sqrt(squared),
                       .stiffness = material->shear * squared / (2 * width * height)};
        add_link(sheet, colour, ks_cell_corner(cell, from_corner),
                 ks_cell_corner(cell, 3 - from_corner), spring);
    }
}

/* Within a group of four colours, one bit tells the direction and the other alternates along it. */
static void add_link_of_colour(ks_sheet *sheet, int colour, ks_site site) {
    const int axis = colour / 2 % 2;
    const int parity = colour % 2;
    const int place = axis == KS_ACROSS ? site.column : site.row;
    const edge near = edge_from(sheet, site, axis);
    if (colour < KS_EDGE_COLOURS) {
        if (place % 2 == parity && near.length > 0) {
            add_link(sheet, colour, site, along(site, axis, 1), near);
        }
    } else if (colour < KS_EDGE_AND_SHEAR_COLOURS) {
        if (site.row % 2 == parity) {
            add_diagonal(sheet, colour, site, axis);
        }
    } else if (place / 2 % 2 == parity && near.length > 0) {
        const edge far = edge_from(sheet, along(site, axis, 1), axis);
        if (far.length > 0) {
            const double share = sheet->settings->sheet.bending / 2;
            add_link(sheet, colour, site, along(site, axis, 2),
                     (edge){near.length + far.length, share * (near.stiffness + far.stiffness),
                            share * (near.stiffening + far.stiffening), 0});
        }
    }
}

/* A middle that is d off the chord means a curvature of 2 d / (a b), over a length (a + b) / 2.
 * A side that is pinned at both ends is clamped flat, so the other takes the whole turn. */
static void add_hinge(ks_sheet *sheet, ks_index middle, int axis) {
    const ks_site site = sheet->sites[middle];
    const edge a = edge_from(sheet, along(site, axis, -1), axis);
    const edge b = edge_from(sheet, site, axis);
    ks_index before = ks_sheet_index(sheet, along(site, axis, -1));
    ks_index after = ks_sheet_index(sheet, along(site, axis, 1));
    if (a.rigidity == 0 || b.rigidity == 0 || before < 0 || after < 0) {
        return;
    }
    double span = a.length + b.length;
    double product = a.length * b.length;
    double stiffness = (a.rigidity + b.rigidity) * span / (product * product);
    const double *mobility = sheet->mobility;
    if (mobility[middle] == 0 && (mobility[before] == 0) != (mobility[after] == 0)) {
        stiffness *= span / (mobility[before] == 0 ? b.length : a.length);
    }
    const double turning =
        sheet->settings->sheet.bending == 0 ? span * span / (product * product) : 0;
    sheet->hinges[sheet->hinge_count++] = (ks_hinge){
        before, middle, after, (float)(a.length / span), (float)stiffness, (float)turning};
}

/* The squares of the diagonals differ by 4 times the area times the angle of shear. The rigidity in
 * twist is Huber's, which makes a sheet of one rigidity as stiff on the bias. */
static void add_panel(ks_sheet *sheet, ks_site cell) {
    const ks_cloth_material *material = ks_cloth_cell(sheet->cloth, cell);
    if (material == NULL) {
        return;
    }
    const double area = material->cell[KS_ACROSS] * material->cell[KS_UP];
    const double rigidity = sqrt(material->rigidity[KS_ACROSS] * material->rigidity[KS_UP]);
    ks_panel panel = {.shearing = (float)(material->shear / (16 * area)),
                      .twisting = (float)(2 * rigidity / area)};
    for (int k = 0; k < 4; k++) {
        panel.corners[k] = ks_sheet_index(sheet, ks_cell_corner(cell, k));
        if (panel.corners[k] < 0) {
            return;
        }
    }
    sheet->panels[sheet->panel_count++] = panel;
}

bool ks_sheet_connect(ks_sheet *sheet, const ks_index *by_id, ks_error *error) {
    sheet->links = KS_NEW(&sheet->pool, ks_link, (size_t)sheet->count * KS_LINK_COLOURS / 2);
    sheet->hinges = KS_NEW(&sheet->pool, ks_hinge, (size_t)sheet->count * 2);
    sheet->panels = KS_NEW(&sheet->pool, ks_panel, sheet->count);
    if (!ks_pool_check(&sheet->pool, error)) {
        return false;
    }
    for (int colour = 0; colour < KS_LINK_COLOURS; colour++) {
        sheet->first_link[colour + 1] = sheet->first_link[colour];
        for (ks_index i = 0; i < sheet->count; i++) {
            add_link_of_colour(sheet, colour, sheet->sites[by_id[i]]);
        }
    }
    /* Hinges that follow each other share no particle, so none waits for the last one's sums. */
    for (int turn = 0; turn < 2 * 3; turn++) {
        for (ks_index i = 0; i < sheet->count; i++) {
            const ks_site site = sheet->sites[by_id[i]];
            if ((turn / 3 == KS_ACROSS ? site.column : site.row) % 3 == turn % 3) {
                add_hinge(sheet, by_id[i], turn / 3);
            }
        }
    }
    for (ks_index i = 0; i < sheet->count && ks_sheet_buckles(sheet); i++) {
        add_panel(sheet, sheet->sites[by_id[i]]);
    }
    return true;
}
