#include <inttypes.h>

#include "cli/cli.h"
#include "input/image/drawing.h"
#include "input/knitout/knitout.h"

static bool print_grid(const char *path, ks_pool *pool, ks_error *error) {
    ks_picture image;
    if (!ks_picture_read(path, pool, &image, error)) {
        return false;
    }
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            ks_colour_name name = ks_colour_name_of(ks_picture_at(&image, x, y));
            printf("%s%c", name.text + (name.text[0] == '#'), x + 1 < image.width ? ' ' : '\n');
        }
    }
    return true;
}

static bool print_colours(const char *path, ks_pool *pool, ks_error *error) {
    ks_drawing drawing;
    ks_picture picture;
    if (!ks_drawing_read(path, pool, &drawing, &picture, error)) {
        return false;
    }
    printf("%d x %d (wales x courses), %d colour%s\n", picture.width, picture.height,
           picture.colour_count, picture.colour_count == 1 ? "" : "s");
    for (int i = 0; i < picture.colour_count; i++) {
        printf("  %-11s %10" PRId64 "\n", ks_colour_name_of(picture.colours[i].colour).text,
               picture.colours[i].count);
    }
    char warning[KS_MESSAGE_SIZE] = "";
    ks_drawing_advise(&drawing, path, warning);
    cli_warn(warning);
    return true;
}

static bool run(cli_call *call, ks_error *error) {
    if (ks_is_knitout_file(call->operands[0])) {
        return ks_fail(error, KS_BAD_INPUT,
                       "%s is a knitout program, not a chart. `knitsim init` lists its carriers "
                       "and stitch numbers, and `knitsim loops` its loops",
                       call->operands[0]);
    }
    ks_pool pool = {0};
    bool ok = cli_flag(call, "--grid") ? print_grid(call->operands[0], &pool, error)
                                       : print_colours(call->operands[0], &pool, error);
    ks_pool_release(&pool);
    return ok;
}

const cli_command cli_command_chart = {
    .name = "chart",
    .operands = "IMAGE",
    .summary = "Show a chart's size, and its colours with their counts",
    .description =
        "A chart is a PNG or BMP image with a pixel or a cell for each stitch. It shows the\n"
        "face of the fabric, with the cast-on at the bottom.",
    .options = {{.name = "--grid",
                 .help = "print only the pixels, top row first, as rrggbb or transparent"}},
    .run = run,
};
