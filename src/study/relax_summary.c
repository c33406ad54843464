#include "study/relax_summary.h"

#include "case/error_bar.h"

static void list_yarns(ks_json *json, const ks_settings *settings, const ks_measures *measures) {
    ks_json_begin_array(json, "yarns");
    for (int yarn = 0; yarn <= settings->further_yarn_count; yarn++) {
        if (measures->yarns[yarn].length > 0) {
            ks_json_begin_object(json, NULL);
            ks_json_string(json, "name", ks_yarn_name(settings, yarn));
            ks_json_number(json, "length_mm", measures->yarns[yarn].length);
            ks_json_number(json, "grams", measures->yarns[yarn].grams);
            ks_json_end_object(json);
        }
    }
    ks_json_end_array(json);
}

static void list_zones(ks_json *json, const ks_chart *chart, const ks_measures *measures) {
    ks_json_begin_array(json, "zones");
    for (int zone = 0; zone < chart->zone_count; zone++) {
        const ks_zone_gauge *gauge = &measures->zones[zone];
        if (chart->zones[zone].type != KS_NONE) {
            ks_json_begin_object(json, NULL);
            ks_json_string(json, "name", chart->zones[zone].name);
            ks_json_integer(json, "stitches", gauge->stitches);
            ks_json_number(json, "wales_per_10cm", gauge->wales_per_10cm);
            ks_json_number(json, "courses_per_10cm", gauge->courses_per_10cm);
            ks_json_end_object(json);
        }
    }
    ks_json_end_array(json);
}

static void list_damage(ks_json *json, const ks_damage *damage) {
    ks_json_integer(json, "links_broken", damage->links_broken);
    ks_json_begin_array(json, "broken_at");
    for (int i = 0; i < damage->place_count; i++) {
        ks_json_begin_object(json, NULL);
        ks_json_integer(json, "wale", damage->places[i].wale + 1);
        ks_json_integer(json, "course", damage->places[i].course + 1);
        ks_json_end_object(json);
    }
    ks_json_end_array(json);
}

void ks_summarise_relaxation(ks_json *json, const ks_case *the_case, const ks_yarn_plan *plan,
                             const ks_measures *measures, const ks_yarn_checks *checks,
                             const ks_damage *damage) {
    ks_json_integer(json, "wales", the_case->chart.wales);
    ks_json_integer(json, "courses", the_case->chart.courses);
    ks_json_integer(json, "stitches", measures->stitches);
    ks_json_string(json, "relaxation", ks_relaxation_name(the_case->settings.relaxation));
    ks_json_number(json, "width_mm", measures->size.width);
    ks_json_number(json, "body_width_mm", measures->body_width);
    ks_json_number(json, "length_mm", measures->size.length);
    ks_json_number(json, "projected_width_mm", measures->size.projected_width);
    ks_json_number(json, "projected_length_mm", measures->size.projected_length);
    ks_error_bar_write(json, the_case);
    ks_json_number(json, "depth_mm", checks->thickness);
    ks_json_number(json, "yarn_length_mm", measures->yarn_length);
    ks_json_number(json, "grams", measures->grams);
    ks_json_number(json, "grams_per_m2", measures->grams_per_square_metre);
    list_yarns(json, &the_case->settings, measures);
    list_zones(json, &the_case->chart, measures);
    ks_json_number(json, "max_strain", checks->max_strain);
    ks_json_number(json, "max_overlap", checks->max_overlap);
    list_damage(json, damage);

    ks_json_begin_object(json, "model");
    ks_json_number(json, "stretching_n", plan->material.stretching);
    ks_json_number(json, "bending_n_mm2", plan->material.bending);
    ks_json_number(json, "gap_mm", plan->scene.gap);
    ks_json_end_object(json);
}
