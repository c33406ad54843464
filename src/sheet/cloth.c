#include "sheet/cloth.h"

enum { DEFAULT_CELLS = 1600, DEFAULT_TUBE_CELLS = 6400, FEWEST_AROUND = 8 };
enum { DEFAULT_SIDE = 500, DEFAULT_GIRTH = 300 };

/* A light jersey: 200 g/m^2, which its own weight stretches by 2% over half a metre. */
static const ks_cloth_material LIGHT_JERSEY = {
    .density = 2e-10, .stiffness = {0.05, 0.05}, .rigidity = {0.003, 0.003}};
static const double SHEAR_SHARE = 0.05;    /* of the stiffness */
static const double THICKNESS_SHARE = 0.2; /* of the spacing */

double ks_bending_length(const ks_cloth_material *material, int axis) {
    return cbrt(material->rigidity[axis] / (material->density * KS_GRAVITY));
}

const ks_cloth_material *ks_cloth_cell(const ks_cloth *cloth, ks_site cell) {
    cell = ks_cloth_wrap(cloth, cell);
    int across = ks_cloth_cells_across(cloth);
    if (cell.column < 0 || cell.column >= across || cell.row < 0 || cell.row >= cloth->rows - 1) {
        return NULL;
    }
    int material = cloth->cells == NULL ? 0 : cloth->cells[cell.row * across + cell.column];
    return material < 0 ? NULL : &cloth->materials[material];
}

bool ks_cloth_has_particle(const ks_cloth *cloth, ks_site site) {
    for (int corner = 0; corner < 4; corner++) {
        if (ks_cloth_cell(cloth, ks_site_plus(site, -(corner % 2), -(corner / 2))) != NULL) {
            return true;
        }
    }
    return false;
}

void ks_cloth_choose_lattice(ks_cloth *cloth, const ks_sheet_settings *settings,
                             const double size[2], double finest) {
    double cells = cloth->wraps ? DEFAULT_TUBE_CELLS : DEFAULT_CELLS;
    double spacing = ks_max(sqrt(size[KS_ACROSS] * size[KS_UP] / cells), finest);
    int count[2];
    for (int axis = 0; axis < 2; axis++) {
        /* An odd count puts particles on the centre lines, where pins often go. */
        double odd = 2 * round(size[axis] / spacing / 2) + 1;
        count[axis] = settings->particles[axis] != 0
                          ? settings->particles[axis]
                          : (int)ks_clamp(odd, 3, KS_MAX_PARTICLES_A_SIDE - 1);
    }
    cloth->columns = count[KS_ACROSS];
    cloth->rows = count[KS_UP];
    if (cloth->wraps) {
        cloth->columns = cloth->columns < FEWEST_AROUND ? FEWEST_AROUND : cloth->columns / 4 * 4;
    }
}

static double given_or(double given, double otherwise) {
    return given > 0 ? given : otherwise;
}

void ks_cloth_material_override(ks_cloth_material *material, const ks_sheet_settings *settings) {
    material->density = given_or(settings->density, material->density);
    for (int axis = 0; axis < 2; axis++) {
        material->stiffness[axis] = given_or(settings->stiffness, material->stiffness[axis]);
        material->stiffening[axis] *= settings->stiffness == 0;
        material->rigidity[axis] = given_or(settings->rigidity, material->rigidity[axis]);
    }
    double softer = ks_min(material->stiffness[KS_ACROSS], material->stiffness[KS_UP]);
    material->shear = given_or(settings->shear, given_or(material->shear, SHEAR_SHARE * softer));
}

ks_cloth_material ks_cloth_mean_material(const ks_cloth *cloth) {
    const int across = ks_cloth_cells_across(cloth);
    ks_cloth_material mean = {0};
    double area = 0;
    for (int i = 0; i < across * (cloth->rows - 1); i++) {
        const ks_cloth_material *material = ks_cloth_cell(cloth, (ks_site){i % across, i / across});
        if (material == NULL) {
            continue;
        }
        const double own = material->cell[KS_ACROSS] * material->cell[KS_UP];
        area += own;
        const double share = own / area;
        mean.density += share * (material->density - mean.density);
        mean.shear += share * (material->shear - mean.shear);
        for (int axis = 0; axis < 2; axis++) {
            mean.stiffness[axis] += share * (material->stiffness[axis] - mean.stiffness[axis]);
            mean.rigidity[axis] += share * (material->rigidity[axis] - mean.rigidity[axis]);
        }
    }
    return mean;
}

/* Each column of cells gets its mean width, and each row its mean height; `otherwise` if it is cut
 * away. */
static void space_lines(const ks_cloth *cloth, int axis, double otherwise, double *lines) {
    const int count[2] = {ks_cloth_cells_across(cloth), cloth->rows - 1};
    for (int line = 0; line < count[axis]; line++) {
        double total = 0;
        int cells = 0;
        for (int i = 0; i < count[1 - axis]; i++) {
            const ks_cloth_material *material =
                ks_cloth_cell(cloth, axis == KS_ACROSS ? (ks_site){line, i} : (ks_site){i, line});
            if (material != NULL) {
                total += material->cell[axis];
                cells++;
            }
        }
        lines[line + 1] = lines[line] + (cells > 0 ? total / cells : otherwise);
    }
    double half = lines[count[axis]] / 2;
    for (int line = 0; line <= count[axis]; line++) {
        lines[line] -= half;
    }
}

/* Neighbours that move against each other along a course or a wale. */
static double frequency_of(const ks_cloth_material *material) {
    double stretching = 0;
    double bending = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double squared = material->cell[axis] * material->cell[axis];
        const double breadth = material->cell[1 - axis];
        stretching = ks_max(stretching, 4 * ks_max(material->stiffness[axis] / squared,
                                                   material->shear / (breadth * breadth)));
        bending += 16 * material->rigidity[axis] / (squared * squared);
    }
    return sqrt((stretching + bending) / material->density);
}

static void find_extremes(ks_cloth *cloth) {
    const int across = ks_cloth_cells_across(cloth);
    cloth->spacing = INFINITY;
    for (int i = 0; i < across * (cloth->rows - 1); i++) {
        const ks_cloth_material *material = ks_cloth_cell(cloth, (ks_site){i % across, i / across});
        if (material != NULL) {
            const double *cell = material->cell;
            cloth->spacing = ks_min(cloth->spacing, ks_min(cell[KS_ACROSS], cell[KS_UP]));
            cloth->cell_diagonal =
                ks_max(cloth->cell_diagonal, hypot(cell[KS_ACROSS], cell[KS_UP]));
            cloth->frequency = ks_max(cloth->frequency, frequency_of(material));
        }
    }
}

bool ks_cloth_lay_flat(ks_cloth *cloth, ks_error *error) {
    cloth->x = KS_NEW(&cloth->pool, double, cloth->columns + 1);
    cloth->y = KS_NEW(&cloth->pool, double, cloth->rows);
    if (!ks_pool_check(&cloth->pool, error)) {
        return false;
    }
    find_extremes(cloth);
    space_lines(cloth, KS_ACROSS, cloth->materials->cell[KS_ACROSS], cloth->x);
    space_lines(cloth, KS_UP, cloth->materials->cell[KS_UP], cloth->y);
    cloth->thickness = given_or(cloth->thickness, THICKNESS_SHARE * cloth->spacing);
    return true;
}

void ks_cloth_plain_size(const ks_sheet_settings *settings, bool tube, double size[2]) {
    size[KS_ACROSS] = given_or(settings->size[KS_ACROSS], tube ? DEFAULT_GIRTH : DEFAULT_SIDE);
    size[KS_UP] = given_or(settings->size[KS_UP], DEFAULT_SIDE);
}

bool ks_cloth_make_plain(ks_cloth *cloth, const ks_sheet_settings *settings, bool tube,
                         ks_error *error) {
    *cloth = (ks_cloth){.wraps = tube, .thickness = settings->thickness};
    double size[2];
    ks_cloth_plain_size(settings, tube, size);
    ks_cloth_choose_lattice(cloth, settings, size, 0);
    ks_cloth_material *material = cloth->materials = KS_NEW(&cloth->pool, ks_cloth_material, 1);
    if (!ks_pool_check(&cloth->pool, error)) {
        return false;
    }
    *material = LIGHT_JERSEY;
    material->cell[KS_ACROSS] = size[KS_ACROSS] / ks_cloth_cells_across(cloth);
    material->cell[KS_UP] = size[KS_UP] / (cloth->rows - 1);
    ks_cloth_material_override(material, settings);
    return ks_cloth_lay_flat(cloth, error);
}

void ks_cloth_release(ks_cloth *cloth) {
    ks_pool_release(&cloth->pool);
}
