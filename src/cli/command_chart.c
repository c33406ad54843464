#include <inttypes.h>

#include "cli/cli.h"
#include "input/image/picture.h"
#include "input/knitout/knitout.h"

/* Whole colours, since an image shown this way may have any number of them. */
typedef struct grid {
    int width, height;
    uint32_t *colours;
    ks_pool *pool;
} grid;

static bool begin_grid(void *self, int width, int height, ks_error *error) {
    grid *g = self;
    g->width = width;
    g->height = height;
    g->colours = KS_NEW(g->pool, uint32_t, (size_t)width * (size_t)height);
    return ks_pool_check(g->pool, error);
}

static bool fill_grid(void *self, const ks_pixel_run *run, ks_error *error) {
    (void)error;
    const grid *g = self;
    uint32_t *row = g->colours + (size_t)run->y * (size_t)g->width;
    for (int i = 0; i < run->count; i++) {
        row[run->x + i * run->step] = run->colours[i];
    }
    return true;
}

static bool print_grid(const char *path, ks_pool *pool, ks_error *error) {
    grid g = {.pool = pool};
    if (!ks_image_read(path, &(ks_image_sink){&g, begin_grid, fill_grid}, error)) {
        return false;
    }
    const uint32_t *colour = g.colours;
    for (int y = 0; y < g.height; y++) {
        for (int x = 0; x < g.width; x++) {
            ks_colour_name name = ks_colour_name_of(*colour++);
            printf("%s%c", name.text + (name.text[0] == '#'), x + 1 < g.width ? ' ' : '\n');
        }
    }
    return true;
}

static bool print_colours(const char *path, ks_pool *pool, ks_error *error) {
    ks_picture picture;
    if (!ks_picture_read(path, pool, &picture, error)) {
        return false;
    }
    printf("%d x %d (wales x courses), %d colour%s\n", picture.width, picture.height,
           picture.colour_count, picture.colour_count == 1 ? "" : "s");
    for (int i = 0; i < picture.colour_count; i++) {
        printf("  %-11s %10" PRId64 "\n", ks_colour_name_of(picture.colours[i].colour).text,
               picture.colours[i].count);
    }
    char warning[KS_MESSAGE_SIZE] = "";
    ks_picture_warn_if_enlarged(&picture, path, warning);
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
        "A chart is a PNG or BMP image with a pixel for each stitch. It shows the face of\n"
        "the fabric, with the cast-on at the bottom.",
    .options = {{.name = "--grid",
                 .help = "print only the pixels, top row first, as rrggbb or transparent"}},
    .run = run,
};
