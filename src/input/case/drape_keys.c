/* The keys of the `drape:` section. */
#include <stdlib.h>
#include <string.h>

#include "input/case/case_keys.h"

#define DRAPE(field) offsetof(ks_drape_settings, field)
#define SHEET(field) offsetof(ks_sheet_settings, field)
#define OBSTACLE(field) offsetof(ks_obstacle, field)

const char *const KS_DRAPE_METHODS[] = {"springs", "constraints", "catenary", "sleeve", NULL};

static const double DEFAULT_BENDING = 0.1;

/* Reads one word of a pin's place. A percentage goes to the first axis that is still free. */
static bool read_place(const char *word, size_t length, double at[2]) {
    static const char *const names[] = {"left", "centre", "right", "bottom", "middle", "top"};
    int axis = at[0] >= 0;
    char *end = NULL;
    double share = strtod(word, &end) / 100;
    bool known = end != word && end + 1 == word + length && *end == '%' && share >= 0 && share <= 1;
    for (int i = 0; i < 6; i++) {
        if (strlen(names[i]) == length && strncmp(word, names[i], length) == 0) {
            known = true;
            axis = i / 3;
            share = i % 3 / 2.0;
        }
    }
    known = known && at[axis] < 0;
    at[axis] = share;
    return known;
}

static bool finish_pin(const ks_section *section, ks_error *error) {
    ks_drape_pin *pin = section->values;
    pin->at[0] = pin->at[1] = -1;
    const char *word = pin->place;
    do {
        size_t length = strcspn(word, " -");
        if (!read_place(word, length, pin->at)) {
            return ks_section_fail(
                section, "at", error,
                "`%s` is not a place. Give left, centre, right or a percentage across, or bottom, "
                "middle or top, or one of each, as in `top-left` or `25%% 80%%`",
                pin->place);
        }
        word += length + (word[length] != '\0');
    } while (*word != '\0');
    return true;
}

static bool finish_obstacle(const ks_section *section, ks_error *error) {
    ks_obstacle *obstacle = section->values;
    if (!ks_section_has(section, "axis")) {
        obstacle->axis = obstacle->shape == KS_CYLINDER ? (ks_vec3){1, 0, 0} : (ks_vec3){0, 0, 1};
    }
    double length = ks_norm(obstacle->axis);
    if (length == 0) {
        return ks_section_fail(section, "axis", error, "give a direction, such as [0, 0, 1]");
    }
    /* A saved case must read back to the same bits. */
    if (fabs(length - 1) > 1e-12) {
        obstacle->axis = ks_unit(obstacle->axis);
    }
    if ((obstacle->shape == KS_PLANE) != (obstacle->radius == 0)) {
        return ks_section_fail(section, "radius", error, "%s",
                               obstacle->shape == KS_PLANE ? "a plane has none. Remove it"
                                                           : "this shape needs one, such as 80 mm");
    }
    return true;
}

/* clang-format off */
static const ks_key sheet_keys[] = {
    {"size", KS_KEY_QUANTITY, KS_KEY_DERIVED, SHEET(size), .dimension = KS_LENGTH, .length = 2,
     .low = 1, .high = 1e5},
    {"particles", KS_KEY_INTEGER, KS_KEY_AUTO, SHEET(particles), .length = 2,
     .low = 2, .high = KS_MAX_PARTICLES_A_SIDE},
    {"density", KS_KEY_QUANTITY, KS_KEY_DERIVED, SHEET(density), .dimension = KS_AREAL_DENSITY,
     .low = 1e-12, .high = 1e-6},
    {"stiffness", KS_KEY_QUANTITY, KS_KEY_DERIVED, SHEET(stiffness), .dimension = KS_STIFFNESS, .high = 1e4},
    {"shear", KS_KEY_QUANTITY, KS_KEY_DERIVED, SHEET(shear), .dimension = KS_STIFFNESS, .high = 1e4},
    {"rigidity", KS_KEY_QUANTITY, KS_KEY_DERIVED, SHEET(rigidity), .dimension = KS_MOMENT, .high = 1e6},
    {"thickness", KS_KEY_QUANTITY, KS_KEY_DERIVED, SHEET(thickness), .dimension = KS_LENGTH,
     .low = 0.01, .high = 100},
    {"bending", KS_KEY_QUANTITY, 0, SHEET(bending), .high = 10},
    {"damping", KS_KEY_QUANTITY, 0, SHEET(damping), "5 /s", .dimension = KS_RATE, .high = 1e4},
    {"friction", KS_KEY_QUANTITY, 0, SHEET(friction), "0.3", .high = 10},
    {0},
};

static const ks_key pin_keys[] = {
    {"at", KS_KEY_TEXT, KS_KEY_REQUIRED, offsetof(ks_drape_pin, place), .size = KS_PLACE_SIZE},
    {"move", KS_KEY_QUANTITY, 0, offsetof(ks_drape_pin, move), .dimension = KS_LENGTH, .length = 3,
     .low = -1e5, .high = 1e5},
    {0},
};

static const ks_key obstacle_keys[] = {
    {"shape", KS_KEY_WORD, KS_KEY_REQUIRED, OBSTACLE(shape),
     .words = KS_WORDS("plane", "sphere", "cylinder", "paraboloid")},
    {"point", KS_KEY_QUANTITY, 0, OBSTACLE(point), .dimension = KS_LENGTH, .length = 3,
     .low = -1e5, .high = 1e5},
    {"axis", KS_KEY_QUANTITY, 0, OBSTACLE(axis), .length = 3, .low = -1e6, .high = 1e6},
    {"radius", KS_KEY_QUANTITY, KS_KEY_POSITIVE, OBSTACLE(radius), .dimension = KS_LENGTH,
     .high = 1e5},
    {"friction", KS_KEY_QUANTITY, 0, OBSTACLE(friction), "0.5", .high = 10},
    {0},
};

static const ks_key sleeve_keys[] = {
    {"angle", KS_KEY_QUANTITY, 0, DRAPE(elbow_angle), "90 deg", .dimension = KS_ANGLE,
     .high = 150.001 * KS_PI / 180},
    {"arm_radius", KS_KEY_QUANTITY, KS_KEY_DERIVED, DRAPE(arm_radius), .dimension = KS_LENGTH, .high = 1e5},
    {0},
};

const ks_key ks_drape_keys[] = {
    {"method", KS_KEY_WORD, 0, DRAPE(method), .words = KS_DRAPE_METHODS},
    {"sheet", KS_KEY_SECTION, 0, DRAPE(sheet), .members = sheet_keys},
    {"start", KS_KEY_WORD, 0, DRAPE(start), .words = KS_WORDS("horizontal", "vertical", "catenary")},
    {"centre", KS_KEY_QUANTITY, 0, DRAPE(centre), .dimension = KS_LENGTH, .length = 3,
     .low = -1e5, .high = 1e5},
    {"tilt", KS_KEY_QUANTITY, 0, DRAPE(tilt), .dimension = KS_ANGLE, .low = -2 * KS_PI,
     .high = 2 * KS_PI},
    {"turn", KS_KEY_QUANTITY, 0, DRAPE(turn), .dimension = KS_ANGLE, .low = -2 * KS_PI,
     .high = 2 * KS_PI},
    {"pins", KS_KEY_SECTION, 0, DRAPE(pins), .members = pin_keys, .finish = finish_pin,
     .capacity = KS_MAX_PINS, .size = sizeof(ks_drape_pin), .presence = DRAPE(pin_count)},
    {"obstacles", KS_KEY_SECTION, 0, DRAPE(obstacles), .members = obstacle_keys,
     .finish = finish_obstacle, .capacity = KS_MAX_OBSTACLES, .size = sizeof(ks_obstacle),
     .presence = DRAPE(obstacle_count)},
    {"gravity", KS_KEY_QUANTITY, 0, DRAPE(gravity), "[0, 0, -9.80665 m/s^2]",
     .dimension = KS_ACCELERATION, .length = 3, .low = -1e6, .high = 1e6},
    {"wind", KS_KEY_QUANTITY, 0, DRAPE(wind), .dimension = KS_SPEED, .length = 3,
     .low = -1e5, .high = 1e5},
    {"gusts", KS_KEY_QUANTITY, 0, DRAPE(gusts), "0", .high = 1},
    {"duration", KS_KEY_QUANTITY, KS_KEY_DERIVED, DRAPE(duration), .dimension = KS_TIME, .high = 1e5},
    {"stretch_limit", KS_KEY_QUANTITY, 0, DRAPE(stretch_limit), "10%", .high = 10},
    {"self_collision", KS_KEY_BOOLEAN, 0, DRAPE(self_collision), .fallback = "true"},
    {"sweeps", KS_KEY_INTEGER, 0, DRAPE(sweeps), "3", .low = 1, .high = 1000},
    {"crossing", KS_KEY_WORD, 0, DRAPE(crossing), .words = KS_WORDS("higher", "lower")},
    {"sleeve", KS_KEY_SECTION, 0, .members = sleeve_keys},
    {0},
};
/* clang-format on */

static bool check_hanging(const ks_section *section, const char *name, ks_error *error) {
    const ks_drape_settings *drape = section->values;
    if (drape->pin_count == 0) {
        return ks_section_fail(section, name, error,
                               "catenaries hang between pins. Add some, as in `pins: [{at: "
                               "top-left}, {at: top-right}]`");
    }
    return ks_norm(drape->gravity) > 0 ||
           ks_section_fail(section, "gravity", error, "catenaries need some. Remove this key");
}

void ks_drape_derive(const ks_section *whole_case) {
    ks_settings *settings = whole_case->values;
    ks_drape_settings *drape = &settings->drape;
    const ks_node *given = ks_node_member(whole_case->node, "drape");
    /* Its own weight stretches a loose knit by more than a woven cloth can bear. */
    if (settings->has_chart && ks_node_member(given, "stretch_limit") == NULL) {
        drape->stretch_limit = 1;
    }
    /* Bending springs would add to a rigidity that is known: a knit's, or one that the case gives.
     * In release 0.1 every sheet had them. */
    const ks_node *sheet = ks_node_member(given, "sheet");
    const bool rigidity_known = settings->has_chart || drape->sheet.rigidity > 0;
    if (sheet == NULL || ks_node_member(sheet, "bending") == NULL) {
        drape->sheet.bending =
            rigidity_known && !settings->yarn.first_release ? 0 : DEFAULT_BENDING;
    }
}

bool ks_drape_finish(const ks_section *section, ks_error *error) {
    const ks_drape_settings *drape = section->values;
    const bool shaped = drape->method == KS_CATENARY || drape->method == KS_SLEEVE;
    if (drape->stretch_limit > 0 && drape->stretch_limit < 0.005) {
        return ks_section_fail(section, "stretch_limit", error,
                               "give 0.5%% or more, or 0 for no limit");
    }
    if (shaped && ks_norm(drape->wind) > 0) {
        return ks_section_fail(section, "wind", error,
                               "this method has no forces. Use `springs` or `constraints`");
    }
    if (drape->method == KS_SLEEVE && drape->pin_count + drape->obstacle_count > 0) {
        return ks_section_fail(section, drape->pin_count > 0 ? "pins" : "obstacles", error,
                               "a sleeve rests on its arm alone. Remove this key");
    }
    if (drape->method == KS_CATENARY) {
        return check_hanging(section, "method", error);
    }
    return drape->start != KS_FROM_CATENARY || check_hanging(section, "start", error);
}
