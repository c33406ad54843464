#include "design/instructions.h"

#include "case/error_bar.h"
#include "design/misfit.h"
#include "design/shaping_words.h"

static void write_size(FILE *stream, double size, double share) {
    (void)fprintf(stream, "%.1f +/- %.1f mm", size, size * share);
}

static void write_amount(FILE *stream, const char *name, ks_yarn_amount amount) {
    (void)fprintf(stream, "%s%s%.1f m, %.1f g\n", name, *name != '\0' ? ": " : "",
                  amount.length / 1000, amount.grams);
}

static void write_yarn(FILE *stream, const ks_finished_design *design) {
    const ks_sized *sized = design->sized;
    write_amount(stream, "Yarn, without ends or waste", sized->all);
    for (int yarn = 0; yarn < KS_MAX_YARNS; yarn++) {
        if (sized->yarns[yarn].length > 0 && sized->yarns[yarn].length < sized->all.length) {
            (void)fputs("  ", stream);
            write_amount(stream, ks_yarn_name(&design->given->settings, yarn), sized->yarns[yarn]);
        }
    }
}

/* Of some courses. A moved loop is not listed if an earlier zone has its length. */
static void write_stitch_lengths(FILE *stream, const ks_chart *chart, int first, int end) {
    bool used[KS_MAX_ZONES] = {false};
    for (int course = first; course < end && course < first + chart->tile_courses; course++) {
        for (int wale = 0; wale < chart->tile_wales; wale++) {
            used[ks_chart_zone_at(chart, wale, course)] = true;
        }
    }
    const ks_zone *listed[KS_MAX_ZONES];
    int count = 0;
    bool all_alike = true;
    for (int zone = 0; zone < chart->zone_count; zone++) {
        const ks_zone *own = &chart->zones[zone];
        bool is_new = true;
        for (int n = 0; n < count; n++) {
            is_new = is_new && listed[n]->length != own->length;
        }
        if (used[zone] && own->length > 0 && (is_new || own->move == 0)) {
            all_alike = all_alike && (count == 0 || !is_new);
            listed[count++] = own;
        }
    }
    for (int n = 0; n < count && (n == 0 || !all_alike); n++) {
        (void)fprintf(stream, "  Stitch length %g mm%s%s\n", listed[n]->length,
                      all_alike ? "" : " in ", all_alike ? "" : listed[n]->name);
    }
}

static void write_wanted(FILE *stream, double wanted) {
    if (!isnan(wanted)) {
        (void)fprintf(stream, " (wanted %.4g)", wanted);
    }
}

/* A narrow shoulder's own pitch is mostly that of its edges, so the section's is taken. */
static double span_over_neck(const ks_draft *draft, int section, ks_shape shape) {
    double width = 0;
    double stitches = 0;
    for (int course = draft->starts[section]; course < draft->starts[section + 1]; course++) {
        width += shape.courses.levels[course].width;
        stitches += ks_draft_stitches(draft, course);
    }
    return width / stitches * draft->courses[draft->starts[section + 1] - 1].span;
}

static void write_section_size(FILE *stream, const ks_finished_design *design, int section) {
    const ks_draft *draft = design->draft;
    const ks_piece_section *own = &draft->sections[section];
    const ks_shape shape = design->sized->shape;
    const ks_error_bar bar = ks_case_error_bar(design->given);
    const int last = draft->starts[section + 1] - 1;
    const ks_level *top = &shape.courses.levels[last];
    (void)fputs("  Ends at ", stream);
    write_size(stream,
               last + 1 < draft->course_count ? (top->height + top[1].height) / 2 : shape.length,
               bar.length);
    write_wanted(stream, ks_draft_top(draft, section));
    if (own->role == KS_WELT) {
        (void)fputs(", and on average is ", stream);
        write_size(stream, ks_welt_width(draft, section, shape), bar.width);
    } else {
        (void)fputs(", where it is ", stream);
        write_size(stream,
                   draft->courses[last].neck > 0 ? span_over_neck(draft, section, shape)
                                                 : top->width,
                   bar.width);
    }
    (void)fputs(draft->is_tube ? " round" : " wide", stream);
    write_wanted(stream, own->widths[KS_TOP]);
    (void)fputc('\n', stream);
}

static void write_sections(FILE *stream, const ks_finished_design *design) {
    const ks_draft *draft = design->draft;
    for (int section = 0; section < draft->section_count; section++) {
        const ks_piece_section *own = &draft->sections[section];
        (void)fprintf(stream, "\nCourses %d to %d: %s, in %s\n", draft->starts[section] + 1,
                      draft->starts[section + 1], own->name, own->structure->name);
        if (section == 0 || own->structure != own[-1].structure) {
            write_stitch_lengths(stream, design->chart, draft->starts[section],
                                 draft->starts[section] +
                                     draft->courses[draft->starts[section]].band_courses);
        }
        ks_write_shaping(stream, draft, section);
        write_section_size(stream, design, section);
    }
}

static void write_knitting(FILE *stream, const ks_finished_design *design) {
    const ks_settings *settings = &design->given->settings;
    const ks_chart *chart = design->chart;
    const ks_draft *draft = design->draft;
    if (draft == NULL) {
        (void)fprintf(stream, "Knit %d wales x %d courses%s, as in chart.png\n", chart->wales,
                      chart->courses, settings->tube ? " in the round" : "");
        write_stitch_lengths(stream, chart, 0, chart->courses);
    } else {
        (void)fprintf(stream, "Cast on %d stitches%s\n", draft->courses[0].span,
                      settings->tube ? ", and knit in the round" : "");
        write_sections(stream, design);
        (void)fprintf(stream, "\n%s the last %d stitches\n",
                      settings->model.bind_off == KS_HELD_BIND_OFF ? "Hold" : "Bind off",
                      ks_draft_stitches(draft, draft->course_count - 1));
    }
    if (draft != NULL && design->fashioned_loops > 0 && draft->courses[0].span != chart->wales) {
        (void)fprintf(stream,
                      "To increase, move %d edge loop%s outwards, and leave the empty needle in "
                      "work\n",
                      design->fashioned_loops, design->fashioned_loops == 1 ? "" : "s");
    }
    if (draft != NULL && design->fashioned_loops > 0 && !settings->tube &&
        ks_draft_stitches(draft, draft->course_count - 1) != chart->wales) {
        (void)fprintf(stream, "To decrease, move %d edge loop%s inwards\n", design->fashioned_loops,
                      design->fashioned_loops == 1 ? "" : "s");
    }
}

void ks_write_instructions(FILE *stream, const ks_finished_design *design) {
    const ks_settings *settings = &design->given->settings;
    const ks_error_bar bar = ks_case_error_bar(design->given);
    if (*design->title != '\0') {
        (void)fprintf(stream, "%s\n\n", design->title);
    }
    write_knitting(stream, design);
    (void)fputs("\nIt relaxes to ", stream);
    write_size(stream, design->sized->body_width, bar.width);
    (void)fprintf(stream, " %s and ", settings->tube ? "round" : "wide");
    write_size(stream, design->sized->shape.length, bar.length);
    (void)fprintf(stream, " long (relaxation: %s)\n%s\n", ks_relaxation_name(settings->relaxation),
                  ks_error_bar_in_words(design->given).text);
    write_yarn(stream, design);
}

void ks_warn_of_welts(FILE *log, const ks_finished_design *design) {
    const ks_draft *draft = design->draft;
    for (int section = 0; draft != NULL && section < draft->section_count; section++) {
        const ks_piece_section *own = &draft->sections[section];
        if (own->role != KS_WELT || own->welt_height > 0) {
            continue;
        }
        const double width = ks_welt_width(draft, section, design->sized->shape);
        if (fabs(width - own->widths[KS_BOTTOM]) > ks_allowed_width(draft)) {
            (void)fprintf(log,
                          "knitsim: warning: %s%sthe welt is on the body's needles, where it is "
                          "%.1f mm wide and not the table's %.4g. For a count of its own, give its "
                          "width in a table of --sections\n",
                          design->title, *design->title != '\0' ? ": " : "", width,
                          own->widths[KS_BOTTOM]);
        }
    }
}
