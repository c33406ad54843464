#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/atomic_file.h"
#include "base/text.h"
#include "cli/cli.h"
#include "input/image/picture.h"
#include "input/knitout/knitout.h"

/* The case must find its design wherever it is saved. So the path is relative only if standard
 * output is known to be a file in a folder that holds the design. */
static void name_design(const char *path, char name[KS_PATH_SIZE]) {
    char *design = realpath(path, NULL);
    char *output = realpath("/proc/self/fd/1", NULL);
    size_t folder = output != NULL ? (size_t)(strrchr(output, '/') + 1 - output) : 0;
    bool beside = design != NULL && output != NULL && strncmp(design, output, folder) == 0;
    (void)snprintf(name, KS_PATH_SIZE, "%s",
                   design == NULL ? path : design + (beside ? folder : 0));
    free(design);
    free(output);
}

static void print_chart(const char *name, const ks_picture *picture) {
    printf("# Set the yarn and the stitch lengths, then: knitsim run THIS_FILE -o DIR\n"
           "chart:\n  image: ");
    ks_write_json_string(stdout, name);
    printf("   # a relative path starts from this file\n");
    printf("  # size: [%d, %d]   # wales and courses: tile the image to this size\n",
           picture->width, picture->height);
    printf("  # cell: %d   # pixels along the side of a stitch\n", ks_picture_enlargement(picture));
    printf("  # mirror: true   # flip left and right\n"
           "  # tube: true   # knit it in the round\n\n");
}

static void print_stitches(const ks_picture *picture) {
    printf("# For each colour: the length of yarn in one loop (11 to 19 diameters is usual), and\n"
           "# the type, which is knit, purl, tuck, miss, or none where there is no stitch.\n"
           "stitches:\n");
    for (int i = 0; i < picture->colour_count; i++) {
        const ks_colour_use *use = &picture->colours[i];
        bool empty = use->colour == KS_TRANSPARENT && picture->colour_count > 1;
        printf("  \"%s\": {name: zone-%d, %s}   # %" PRId64 " pixel%s\n",
               ks_colour_name_of(use->colour).text, i + 1,
               empty ? "type: none" : "length: 21 mm, type: knit", use->count,
               use->count == 1 ? "" : "s");
    }
}

static void print_case(const char *name, const ks_picture *picture) {
    print_chart(name, picture);
    printf("yarn:\n"
           "  diameter: 1.2 mm\n"
           "  # count: Nm 2/28   # with or instead of the diameter; or 600 tex, Ne 30/1\n"
           "  # ends: 8   # strands of that count, knitted as one\n"
           "  # preset: wool   # or acrylic, cotton\n\n");
    print_stitches(picture);
    printf("\nrelaxation: wet   # or dry, as it leaves the machine; or full, washed and tumbled\n"
           "support: flat   # or table, where the edges curl; free; hanging\n");
}

static bool run(cli_call *call, ks_error *error) {
    const char *path = call->operands[0];
    char name[KS_PATH_SIZE];
    name_design(path, name);
    if (ks_is_knitout_file(path)) {
        return ks_write_program_case(path, name, stdout, stderr, error) == KS_OK;
    }
    ks_pool pool = {0};
    ks_picture picture;
    bool ok = ks_picture_read(path, &pool, &picture, error) &&
              ks_picture_check_colours(&picture, path, error);
    if (ok) {
        char warning[KS_MESSAGE_SIZE] = "";
        ks_picture_warn_if_enlarged(&picture, path, warning);
        cli_warn(warning);
        print_case(name, &picture);
    }
    ks_pool_release(&pool);
    return ok;
}

const cli_command cli_command_init = {
    .name = "init",
    .operands = "IMAGE|PROGRAM",
    .summary = "Print a commented case file for a chart or a knitout program",
    .description = "The case runs as printed: knitsim init chart.png > case.yaml\n"
                   "For a program it lists the stitch numbers and carriers, and marks plain waste.",
    .run = run,
};
