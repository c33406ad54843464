/* Which carrier knits which stitches, and when its yarn is carried on or cut. */
#include <stdlib.h>

#include "chart/knitter.h"

/* Courses that an idle yarn is carried past. */
enum { MOST_IDLE_COURSES = 4 };

void ks_bring_in(ks_knitter *k, int carrier) {
    ks_yarn_carrier *own = &k->carriers[carrier];
    if (!own->is_in) {
        ks_emit(k, "inhook %d\n", carrier + 1);
        own->is_in = own->is_hooked = true;
    }
}

void ks_release_hook(ks_knitter *k, int carrier) {
    if (k->carriers[carrier].is_hooked) {
        ks_emit(k, "releasehook %d\n", carrier + 1);
        k->carriers[carrier].is_hooked = false;
    }
}

void ks_cut(ks_knitter *k, int carrier) {
    if (k->carriers[carrier].is_in) {
        ks_emit(k, "outhook %d\n", carrier + 1);
        k->carriers[carrier].is_in = false;
    }
}

static bool is_used_in(const ks_knitter *k, int yarn, int course) {
    for (int wale = 0; wale < k->chart->tile_wales; wale++) {
        const ks_zone *zone = ks_zone_drawn(k, wale, course);
        if (zone != NULL && zone->type != KS_MISS && zone->yarn == yarn) {
            return true;
        }
    }
    return false;
}

static int idle_courses(const ks_knitter *k, int yarn, int course) {
    int idle = 0;
    while (idle <= MOST_IDLE_COURSES && !is_used_in(k, yarn, course + 1 + idle)) {
        idle++;
    }
    return idle;
}

bool ks_is_carried_on(const ks_knitter *k, int yarn, int course) {
    const int idle = idle_courses(k, yarn, course);
    return idle <= MOST_IDLE_COURSES && (ks_is_tube(k) || idle % 2 == 0);
}

static bool starts_run(const ks_knitter *k, int index) {
    return index == 0 || index == k->count ||
           (!ks_is_tube(k) && abs(k->order[index] - k->order[index - 1]) > 1);
}

static void add_areas(ks_knitter *k, int first, int end) {
    const int before = k->area_count;
    for (int i = first; i < end; i++) {
        ks_area *area = &k->areas[before];
        while (area < k->areas + k->area_count && area->yarn != ks_nth_cell(k, i)->yarn) {
            area++;
        }
        k->area_count += area == k->areas + k->area_count;
        *area = (ks_area){first, end, i, ks_nth_cell(k, i)->yarn, .carrier = -1};
    }
    for (int i = before; i < k->area_count; i++) {
        k->areas[i].is_stranded = k->area_count - before > 1;
    }
}

static void find_areas(ks_knitter *k) {
    const bool intarsia = k->settings->chart.colourwork == KS_INTARSIA;
    k->area_count = 0;
    for (int first = 0, end = 1; first < k->count; end++) {
        if (starts_run(k, end) ||
            (intarsia && ks_nth_cell(k, end)->yarn != ks_nth_cell(k, first)->yarn)) {
            add_areas(k, first, end);
            first = end;
        }
    }
}

/* As the carrier will stand once it has knitted the area. */
static void park(const ks_knitter *k, const ks_area *area, ks_yarn_carrier *carrier) {
    const int ends[2] = {k->order[area->first], k->order[area->end - 1]};
    carrier->course = k->course;
    carrier->low = ends[ends[1] < ends[0]];
    carrier->high = ends[ends[1] >= ends[0]];
    carrier->at_selvedge = starts_run(k, area->end);
    carrier->wale = k->order[ks_last_knitted(k, area->first, area->end)];
}

/* The wales that its yarn would step across; more than KS_MAX_EDGE_STEP if it cannot. */
static int step_to(const ks_knitter *k, const ks_yarn_carrier *carrier, const ks_area *area) {
    ks_yarn_carrier then;
    park(k, area, &then);
    const int rise = k->course - carrier->course;
    const int slant = starts_run(k, area->first) && then.at_selvedge ? 0 : 1;
    const bool follows = rise % 2 != 0 && (rise == 1 || starts_run(k, area->first)) &&
                         carrier->low <= then.high + slant && then.low <= carrier->high + slant;
    return ks_is_tube(k) ? 0
           : follows     ? abs(k->order[area->first] - carrier->wale)
                         : KS_MAX_EDGE_STEP + 1;
}

static void continue_yarn(ks_knitter *k, ks_area *area) {
    int least = KS_MAX_EDGE_STEP + 1;
    for (int i = 0; i < k->carrier_count; i++) {
        const ks_yarn_carrier *carrier = &k->carriers[i];
        if (carrier->is_in && !carrier->is_taken && carrier->yarn == area->yarn &&
            step_to(k, carrier, area) < least) {
            least = step_to(k, carrier, area);
            area->carrier = i;
        }
    }
    if (area->carrier >= 0) {
        k->carriers[area->carrier].is_taken = true;
    }
}

static bool waits(const ks_knitter *k, const ks_yarn_carrier *carrier) {
    return carrier->at_selvedge && ks_is_carried_on(k, carrier->yarn, carrier->course) &&
           carrier->course + idle_courses(k, carrier->yarn, carrier->course) >= k->course;
}

/* A carrier keeps one yarn throughout. */
static void start_yarn(ks_knitter *k, ks_area *area) {
    int free = 0;
    while (free < k->carrier_count && (k->carriers[free].is_in || k->carriers[free].is_taken ||
                                       k->carriers[free].yarn != area->yarn)) {
        free++;
    }
    if (free == KS_MAX_CARRIERS) {
        ks_refuse(k, k->order[area->first],
                  "it needs more than %d carriers, one for each area and each run of stitches. "
                  "Draw fewer side by side, or strand the colours",
                  KS_MAX_CARRIERS);
        return;
    }
    if (free == k->carrier_count) {
        const ks_zone *zone = &k->chart->zones[ks_nth_cell(k, area->last_own)->zone];
        k->carriers[k->carrier_count++] =
            (ks_yarn_carrier){.yarn = area->yarn, .colour = zone->colour};
    }
    k->carriers[free].is_taken = true;
    area->carrier = free;
}

void ks_assign_carriers(ks_knitter *k) {
    find_areas(k);
    for (int i = 0; i < k->area_count; i++) {
        continue_yarn(k, &k->areas[i]);
    }
    for (int i = 0; i < k->carrier_count; i++) {
        if (k->carriers[i].is_in && !k->carriers[i].is_taken && !waits(k, &k->carriers[i])) {
            ks_cut(k, i);
        }
    }
    for (int i = 0; i < k->area_count && !k->failed; i++) {
        if (k->areas[i].carrier < 0) {
            start_yarn(k, &k->areas[i]);
        }
    }
    for (int i = 0; i < k->area_count && !k->failed; i++) {
        ks_yarn_carrier *carrier = &k->carriers[k->areas[i].carrier];
        carrier->stood_at = carrier->wale;
        carrier->is_taken = false;
        park(k, &k->areas[i], carrier);
    }
}
