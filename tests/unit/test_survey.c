/* The first estimate of a fabric. It sets the plates' gap, so a rib that it misses is ironed flat.
 */
#include "staged_swatch.h"

enum { WALES = 256, COURSES = 550, RIB_COURSES = 54 };

static void test_a_rib_is_seen_wherever_its_edge_falls(void **state) {
    (void)state;
    static uint8_t tile[COURSES][WALES];
    ks_zone zones[] = {
        {.type = KS_KNIT, .length = 20}, {.type = KS_PURL, .length = 20}, {.type = KS_NONE}};
    const ks_case sleeve = {.settings = everyday_settings(),
                            .chart = {WALES, COURSES, WALES, COURSES, &tile[0][0], 3, zones, NULL}};
    const ks_material material = ks_material_of(&sleeve.settings, &sleeve.chart, 0);
    for (int margin = 40; margin < 48; margin++) {
        for (int n = 0; n < WALES * RIB_COURSES; n++) {
            const int wale = n % WALES;
            const bool is_outside = wale < margin || wale >= WALES - margin;
            tile[n / WALES][wale] = is_outside ? 2 : (wale - margin + 1) / 2 % 2;
        }
        const ks_graph graph = ks_graph_of(&sleeve);
        ks_pool pool = {0};
        ks_survey survey;
        assert_true(ks_survey_fabric(&survey, &graph, &material, &pool, &(ks_error){0}));
        const ks_pitch *middle = survey.map.pitches + survey.map.columns / 2;
        const ks_pitch jersey = middle[survey.map.rows / 2 * survey.map.columns];
        assert_true(middle[survey.map.columns].wale < 0.75 * jersey.wale);
        ks_pool_release(&pool);
    }
}

int main(void) {
    start_team_test();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_rib_is_seen_wherever_its_edge_falls)};
    return finish_team_test(cmocka_run_group_tests(tests, NULL, NULL));
}
