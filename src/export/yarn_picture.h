/* A picture of a result's yarn, in the chart's colours. */
#ifndef KS_EXPORT_YARN_PICTURE_H
#define KS_EXPORT_YARN_PICTURE_H

#include "export/picture.h"
#include "store/result.h"

/* Collective. */
bool ks_yarn_picture_write(ks_team *team, const ks_result *result, ks_cell_range range,
                           ks_camera camera, const char *path, ks_error *error);

#endif
