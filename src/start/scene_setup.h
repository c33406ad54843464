/* Sets the scene for a case's fabric: its supports, its pins, and the surface it starts on. */
#ifndef KS_START_SCENE_SETUP_H
#define KS_START_SCENE_SETUP_H

#include "case/case.h"
#include "start/survey.h"
#include "yarn/yarn.h"

/* It must not move, since its plan points into it. */
typedef struct ks_scene_setup {
    ks_yarn_plan plan;
    ks_embedding undeformed; /* every loop in a cell of one size */

    const ks_settings *settings;
    ks_survey survey;
    ks_pitch uniform_pitch;
    ks_pitch_map uniform_map, plane;
    ks_coarse_sheet sheet;
    ks_tube tube, uniform_tube;
    ks_obstacle table;
    ks_pool pool;
} ks_scene_setup;

ks_graph ks_graph_of(const ks_case *the_case);

/* Every rank that calls it gets the same bits. Release the setup even after a failure. */
bool ks_scene_setup_create(ks_scene_setup *setup, const ks_case *the_case, ks_error *error);
void ks_scene_setup_release(ks_scene_setup *setup);

#endif
