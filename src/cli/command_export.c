#include <string.h>

#include "base/text.h"
#include "cli/condition.h"
#include "cli/region.h"

/* In the order of their enums. */
static const char *const FRAMES[] = {"rotation-minimising", "frenet", NULL};
static const char *const VIEWS[] = {"face", "back", "side", "top", "oblique", NULL};

static bool read_choice(const cli_call *call, const char *name, const char *const *words,
                        int *choice, ks_error *error) {
    const char *text = cli_text(call, name);
    char listed[128] = "";
    for (int i = 0; words[i] != NULL; i++) {
        if (text == NULL || strcmp(text, words[i]) == 0) {
            *choice = i;
            return true;
        }
        ks_append(listed, sizeof listed, "%s%s", i > 0 ? ", " : "", words[i]);
    }
    return ks_fail(error, KS_BAD_INPUT, "%s %s: choose one of %s", name, text, listed);
}

static bool run(cli_call *call, ks_error *error) {
    ks_export_options options = {0};
    int frames = 0;
    int view = 0;
    bool understood =
        cli_region(call, &options.region, error) &&
        cli_integer(call, "--sides", KS_FEWEST_SIDES, KS_MOST_SIDES, &options.sides, error) &&
        cli_integer(call, "--rings", 1, KS_MOST_RINGS, &options.rings, error) &&
        cli_integer(call, "--pixels", KS_FEWEST_PIXELS, KS_MOST_PIXELS, &options.pixels, error) &&
        read_choice(call, "--frames", FRAMES, &frames, error) &&
        read_choice(call, "--view", VIEWS, &view, error);
    options.frames = (ks_frames)frames;
    options.view = (ks_view)view;
    ks_condition condition;
    if (!understood || ks_export_piece(call->comm, call->operands[0], cli_text(call, "--output"),
                                       &options, &condition, error) != KS_OK) {
        return false;
    }
    cli_warn_of_condition(call, call->operands[0], &condition);
    return true;
}

const cli_command cli_command_export = {
    .name = "export",
    .operands = "DIR",
    .summary = "Write a relaxed fabric as curves, tubes, an outline, a picture or knitout",
    .description = "The extension of FILE chooses what is written, in mm:\n"
                   "  .bcc        the yarn's centre lines, as Catmull-Rom curves\n"
                   "  .obj .ply   the yarn as tubes, in the chart's colours\n"
                   "  .svg .dxf   the outline from above, at 1:1\n"
                   "  .png        a picture\n"
                   "  .k .knitout a program that knits it on a V-bed machine",
    .options =
        {
            CLI_OUTPUT("FILE", "the file to write"),
            CLI_REGION,
            {.name = "--sides", .value = "N", .help = "tubes: sides around the yarn (default 8)"},
            {.name = "--rings", .value = "N", .help = "tubes: rings a segment (default 2)"},
            {.name = "--frames",
             .value = "KIND",
             .help = "tubes: rotation-minimising (default) or frenet"},
            {.name = "--view",
             .value = "VIEW",
             .help = "picture: face (default), back, side, top or oblique"},
            {.name = "--pixels", .value = "N", .help = "picture: the length of its longer side"},
        },
    .collective = true,
    .run = run,
};
