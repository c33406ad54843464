#include "input/case/settings.h"

#include <string.h>

#include "input/case/case_keys.h"
#include "input/chart.h"

#define CASE(field) offsetof(ks_settings, field)
#define MODEL(field) offsetof(ks_model_settings, field)
#define PINS(field) offsetof(ks_pin_settings, field)
#define SOLVER(field) offsetof(ks_solver_settings, field)

const char *const ks_relaxation_names[] = {"wet", "dry", "full", NULL};

const char *ks_relaxation_name(ks_relaxation relaxation) {
    return ks_relaxation_names[relaxation];
}

int ks_find_yarn(const ks_settings *settings, const char *name) {
    int yarn = settings->further_yarn_count;
    while (yarn >= 0 && strcmp(ks_yarn_name(settings, yarn), name) != 0) {
        yarn--;
    }
    return yarn;
}

/* clang-format off */

/* Not physics in themselves: the chart that they lead to is compared. */
static const ks_key chart_keys[] = {
    {"image", KS_KEY_TEXT, KS_KEY_REQUIRED | KS_KEY_NOT_PHYSICS, CASE(chart.image),
     .size = KS_IMAGE_NAME_SIZE},
    {"size", KS_KEY_INTEGER, KS_KEY_NOT_PHYSICS, CASE(chart.size), .length = 2,
     .low = 1, .high = KS_MAX_SIDE},
    {"cell", KS_KEY_QUANTITY, KS_KEY_NOT_PHYSICS | KS_KEY_ALIKE, CASE(chart.cell), .length = 2,
     .dimension = KS_PURE_NUMBER, .low = 1, .high = KS_MAX_CELL},
    {"crop", KS_KEY_INTEGER, KS_KEY_NOT_PHYSICS | KS_KEY_QUIET, CASE(chart.crop), .length = 4,
     .low = 0, .high = KS_MAX_SIDE},
    {"mirror", KS_KEY_BOOLEAN, KS_KEY_NOT_PHYSICS, .offset = CASE(chart.mirror)},
    {"tube", KS_KEY_BOOLEAN, 0, .offset = CASE(tube)},
    {"colourwork", KS_KEY_WORD, KS_KEY_QUIET, CASE(chart.colourwork),
     .words = KS_WORDS("none", "stranded", "intarsia")},
    {0},
};

static const ks_key program_keys[] = {
    {"file", KS_KEY_TEXT, KS_KEY_REQUIRED | KS_KEY_NOT_PHYSICS, CASE(program.file),
     .size = KS_IMAGE_NAME_SIZE},
    {"length", KS_KEY_QUANTITY, 0, CASE(program.length), .dimension = KS_LENGTH, .low = 0.01,
     .high = 1e4},
    {"lengths", KS_KEY_QUANTITY, KS_KEY_NAMED | KS_KEY_QUIET, CASE(program.lengths),
     .dimension = KS_LENGTH, .low = 0.01, .high = 1e4, .capacity = KS_MAX_STITCH_NUMBERS,
     .size = sizeof(ks_numbered_length), .presence = CASE(program.length_count)},
    {"carriers", KS_KEY_TEXT, KS_KEY_NAMED | KS_KEY_QUIET, CASE(program.carriers),
     .capacity = KS_MAX_CARRIERS, .size = sizeof(ks_threading),
     .presence = CASE(program.carrier_count)},
    {0},
};

static const ks_key model_keys[] = {
    {"basis", KS_KEY_WORD, 0, MODEL(basis), .words = KS_WORDS("b-spline", "catmull-rom")},
    {"segments", KS_KEY_INTEGER, 0, MODEL(segments), "12", .low = 6, .high = 64},
    {"spheres", KS_KEY_INTEGER, 0, MODEL(spheres), "8", .low = 2, .high = 32},
    {"contact", KS_KEY_WORD, 0, MODEL(contact), .words = KS_WORDS("smooth", "spheres")},
    {"stretch", KS_KEY_WORD, 0, MODEL(stretch), .words = KS_WORDS("length", "speed")},
    {"contact_stiffness", KS_KEY_QUANTITY, KS_KEY_DERIVED, MODEL(contact_stiffness),
     .dimension = KS_STIFFNESS, .high = 1e9},
    {"contact_damping", KS_KEY_QUANTITY, 0, MODEL(contact_damping),
     .dimension = KS_DAMPING, .high = 1e3},
    {"damping", KS_KEY_QUANTITY, KS_KEY_DERIVED, MODEL(damping),
     .dimension = KS_DAMPING_PER_LENGTH, .high = 1e3},
    {"grip", KS_KEY_QUANTITY, 0, MODEL(grip), "1", .high = 1e4},
    {"gap", KS_KEY_QUANTITY, KS_KEY_DERIVED, MODEL(gap), .dimension = KS_LENGTH, .high = 1e4},
    {"gap_scale", KS_KEY_QUANTITY, 0, MODEL(gap_scale), "1", .low = 0.1, .high = 100},
    {0},
};

static const ks_key pin_keys[] = {
    {"edges", KS_KEY_WORDS, 0, PINS(edges), .words = KS_WORDS("left", "right", "bottom", "top")},
    {"width", KS_KEY_QUANTITY, KS_KEY_DERIVED, PINS(width), .dimension = KS_LENGTH, .high = 1e8},
    {"length", KS_KEY_QUANTITY, KS_KEY_DERIVED, PINS(length), .dimension = KS_LENGTH, .high = 1e8},
    {0},
};

static const ks_key solver_keys[] = {
    {"method", KS_KEY_WORD, 0, SOLVER(method), .words = KS_WORDS("minimize", "dynamic")},
    {"integrator", KS_KEY_WORD, 0, SOLVER(integrator),
     .words = KS_WORDS("midpoint", "euler", "taylor", "verlet", "rk4")},
    {"time_step", KS_KEY_QUANTITY, KS_KEY_DERIVED, SOLVER(time_step), .dimension = KS_TIME, .high = 10},
    {"step_tolerance", KS_KEY_QUANTITY, 0, SOLVER(step_tolerance), "1e-4", .low = 1e-14, .high = 1},
    {"stop", KS_KEY_WORD, 0, SOLVER(stop), .words = KS_WORDS("settled", "energy-ratio")},
    {"start", KS_KEY_WORD, 0, SOLVER(start), .words = KS_WORDS("relaxed", "uniform")},
    {"start_length", KS_KEY_QUANTITY, KS_KEY_DERIVED, SOLVER(start_length),
     .dimension = KS_LENGTH, .high = 1e4},
    {"tolerance_scale", KS_KEY_QUANTITY, KS_KEY_NOT_PHYSICS | KS_KEY_POSITIVE,
     SOLVER(tolerance_scale), "1", .high = 1e6},
    {"max_iterations", KS_KEY_INT64, KS_KEY_NOT_PHYSICS, SOLVER(max_iterations), .high = 1e15},
    {0},
};

static const ks_key machine_keys[] = {
    {"bed_gap", KS_KEY_QUANTITY, 0, CASE(model.bed_gap), "0 mm", .dimension = KS_LENGTH,
     .high = 1e3},
    {"take_down", KS_KEY_QUANTITY, 0, CASE(model.take_down), .low = -0.5, .high = 1},
    {"transfer_stretch", KS_KEY_QUANTITY, 0, CASE(model.transfer_stretch), .high = 0.5},
    {"bind_off", KS_KEY_WORD, 0, CASE(model.bind_off), .words = KS_WORDS("chain", "loose", "held")},
    {0},
};

static const ks_key parallel_keys[] = {
    {"block", KS_KEY_INTEGER, KS_KEY_AUTO, CASE(block), .low = 2, .high = 64},
    {0},
};

static const ks_key checkpoint_keys[] = {
    {"every", KS_KEY_INTERVAL, 0, CASE(checkpoint_every), .fallback = "10 min"},
    {0},
};

static const ks_key output_keys[] = {
    {"every", KS_KEY_INTERVAL, KS_KEY_AUTO, .offset = CASE(output_every)},
    {"detail", KS_KEY_WORD, KS_KEY_QUIET, CASE(output_detail),
     .words = KS_WORDS("auto", "full", "light")},
    {0},
};

/* clang-format on */

static bool finish_chart(const ks_section *section, ks_error *error) {
    const int *size = ((const ks_settings *)section->values)->chart.size;
    return (int64_t)size[0] * size[1] <= KS_MAX_STITCHES ||
           ks_section_fail(section, "size", error,
                           "%d x %d is past the limit of %d stitches. Relax a shorter piece",
                           size[0], size[1], KS_MAX_STITCHES);
}

static bool finish_solver(const ks_section *section, ks_error *error) {
    (void)error;
    ks_solver_settings *solver = section->values;
    bool dynamic = solver->method == KS_DYNAMIC;
    if (!ks_section_has(section, "start")) {
        solver->start = dynamic ? KS_START_UNIFORM : KS_START_RELAXED;
    }
    if (!ks_section_has(section, "max_iterations")) {
        solver->max_iterations = dynamic ? 2000000 : 20000;
    }
    return true;
}

static bool finish_parallel(const ks_section *section, ks_error *error) {
    int block = ((const ks_settings *)section->values)->block;
    return (block & (block - 1)) == 0 ||
           ks_section_fail(section, "block", error, "give 2, 4, 8, 16, 32, 64 or `auto`");
}

static bool check_pinned_size(const ks_section *pins, const char *name, int edges,
                              const char *edge_names, ks_error *error) {
    const ks_pin_settings *values = pins->values;
    double size = edges & KS_LEFT_EDGE ? values->width : values->length;
    return size == 0 || (values->edges & edges) == edges ||
           ks_section_fail(pins, name, error, "needs both %s in pins.edges", edge_names);
}

/* A sheet is lightly damped, which suits Verlet's method, and it takes many cheap steps. */
static void choose_drape_solver(ks_solver_settings *solver, const ks_node *given) {
    if (given == NULL || ks_node_member(given, "integrator") == NULL) {
        solver->integrator = KS_VERLET;
    }
    if (given == NULL || ks_node_member(given, "max_iterations") == NULL) {
        solver->max_iterations = 500000;
    }
}

static bool finish_case(const ks_section *section, ks_error *error) {
    ks_settings *settings = section->values;
    if (settings->has_yarn && !ks_yarn_finish(section, error)) {
        return false;
    }
    if (settings->tube && !ks_section_has(section, "support")) {
        settings->support = KS_FREE;
    }
    if (settings->support == KS_HANGING && settings->pins.edges == 0) {
        settings->pins.edges = KS_TOP_EDGE;
    }
    if (settings->has_drape && settings->solver.method != KS_DYNAMIC) {
        choose_drape_solver(&settings->solver, ks_node_member(section->node, "solver"));
    }
    if (settings->has_drape) {
        ks_drape_derive(section);
    }
    ks_section pins = {&settings->pins, ks_node_member(section->node, "pins"), "pins"};
    return check_pinned_size(&pins, "width", KS_LEFT_EDGE | KS_RIGHT_EDGE, "left and right",
                             error) &&
           check_pinned_size(&pins, "length", KS_BOTTOM_EDGE | KS_TOP_EDGE, "bottom and top",
                             error);
}

/* clang-format off */
static const ks_key case_keys[] = {
    {"chart", KS_KEY_SECTION, KS_KEY_OPTIONAL, .members = chart_keys, .finish = finish_chart,
     .presence = CASE(has_chart)},
    {"program", KS_KEY_SECTION, KS_KEY_OPTIONAL, .members = program_keys,
     .presence = CASE(has_program)},
    {"yarn", KS_KEY_SECTION, KS_KEY_OPTIONAL, CASE(yarn), .members = ks_yarn_keys,
     .presence = CASE(has_yarn)},
    {"yarns", KS_KEY_SECTION, KS_KEY_NAMED | KS_KEY_QUIET, CASE(further_yarns),
     .members = ks_yarn_keys, .capacity = KS_MAX_YARNS - 1, .size = sizeof(ks_named_yarn),
     .presence = CASE(further_yarn_count)},
    {"stitches", .kind = KS_KEY_OTHER},
    {"relaxation", KS_KEY_WORD, 0, CASE(relaxation), .words = ks_relaxation_names},
    {"support", KS_KEY_WORD, 0, CASE(support), .words = KS_WORDS("flat", "table", "free", "hanging")},
    {"machine", KS_KEY_SECTION, 0, .members = machine_keys},
    {"pins", KS_KEY_SECTION, 0, CASE(pins), .members = pin_keys},
    {"model", KS_KEY_SECTION, 0, CASE(model), .members = model_keys},
    {"solver", KS_KEY_SECTION, 0, CASE(solver), .members = solver_keys, .finish = finish_solver},
    {"drape", KS_KEY_SECTION, KS_KEY_OPTIONAL, CASE(drape), .members = ks_drape_keys,
     .finish = ks_drape_finish, .presence = CASE(has_drape)},
    {"parallel", KS_KEY_SECTION, 0, .members = parallel_keys, .finish = finish_parallel},
    {"checkpoint", KS_KEY_SECTION, KS_KEY_NOT_PHYSICS, .members = checkpoint_keys},
    {"output", KS_KEY_SECTION, KS_KEY_NOT_PHYSICS, .members = output_keys},
    {0},
};
/* clang-format on */

const ks_key ks_case_key = {.kind = KS_KEY_SECTION, .members = case_keys, .finish = finish_case};
