#include "store/light_frame.h"

#include "store/slab_writer.h"

bool ks_light_layout(ks_layout *layout, const ks_frame *yarn, ks_pool *pool, ks_error *error) {
    *layout = *yarn->layout;
    layout->pool = (ks_pool){0};
    layout->point_count = (ks_index)yarn->stitch_count;
    layout->first_id = KS_NEW(pool, ks_id, layout->block_count + 1);
    layout->first_index = KS_NEW(pool, ks_index, layout->owned_count + 1);
    if (!ks_team_agree(layout->team, ks_pool_check(pool, error), error)) {
        return false;
    }
    ks_index next = 0;
    for (int k = 0; k < layout->owned_count; k++) {
        const int block = layout->owned[k];
        while (next < layout->point_count &&
               yarn->stitches[next].first_node < yarn->layout->first_id[block + 1]) {
            next++;
        }
        layout->first_index[k + 1] = next;
        layout->first_id[block + 1] = next - layout->first_index[k];
    }
    ks_slab_number_rows(layout, layout->first_id);
    return true;
}

static void average(const ks_frame *yarn, const float *at_nodes, float *means) {
    for (size_t i = 0; i < yarn->stitch_count; i++) {
        double sum = 0;
        for (int node = 0; node < yarn->stitches[i].node_count; node++) {
            sum += *at_nodes++;
        }
        means[i] = (float)(sum / yarn->stitches[i].node_count);
    }
}

bool ks_light_frame(ks_frame *light, const ks_layout *layout, const ks_frame *yarn, ks_pool *pool,
                    ks_error *error) {
    const size_t count = yarn->stitch_count;
    ks_vec3 *centres = KS_NEW(pool, ks_vec3, count);
    int32_t *zones = KS_NEW(pool, int32_t, count);
    float *means = KS_NEW(pool, float, count *(size_t)yarn->field_count);
    ks_id *ids = KS_NEW(pool, ks_id, count);
    if (!ks_team_agree(layout->team, ks_pool_check(pool, error), error)) {
        return false;
    }
    for (int k = 0; k < layout->owned_count; k++) {
        for (ks_index i = layout->first_index[k]; i < layout->first_index[k + 1]; i++) {
            ids[i] = layout->first_id[layout->owned[k]] + i - layout->first_index[k];
        }
    }
    for (size_t i = 0; i < count; i++) {
        centres[i] = yarn->stitches[i].centre;
        zones[i] = yarn->stitches[i].zone;
    }
    *light = (ks_frame){.layout = layout,
                        .points = centres,
                        .faces = {1, ids, layout->first_index},
                        .fields = {{"zone", KS_INT32, true, 1, zones}},
                        .field_count = 1};
    for (int i = 0; i < yarn->field_count; i++, means += count) {
        average(yarn, yarn->fields[i].data, means);
        light->fields[light->field_count] = yarn->fields[i];
        light->fields[light->field_count++].data = means;
    }
    return true;
}
