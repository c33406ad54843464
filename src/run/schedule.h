/* When things fall due in a run. All ranks must decide alike, so they share one clock, which costs
 * a reduction to read. Where iterations are quick it is read only every so many. */
#ifndef KS_RUN_SCHEDULE_H
#define KS_RUN_SCHEDULE_H

#include "input/case/settings.h"
#include "parallel/team.h"

/* Zeroed but for `started`, it is ready. */
typedef struct ks_schedule {
    double started;            /* by this rank's ks_clock */
    double now;                /* seconds since then, at the last reading */
    double gap;                /* between the last two readings */
    int stride, since_reading; /* iterations */
    int signal;                /* that any rank has received, or 0 */
} ks_schedule;

/* Collective. */
void ks_schedule_read(ks_schedule *schedule, ks_team *team);

/* Collective: call it after each iteration. True if it read the clock. */
bool ks_schedule_advance(ks_schedule *schedule, ks_team *team);

/* `last` is the clock at the previous occasion. */
bool ks_interval_due(const ks_interval *interval, int64_t iteration, const ks_schedule *schedule,
                     double last);

/* For `output.every: auto`: ever further apart, and the more so the larger a frame is. */
bool ks_automatic_frame_due(int64_t iteration, int64_t points);

/* Whether the frames between the first and the last go to the light series alone. */
bool ks_frames_are_light(const ks_settings *settings, int64_t points);

#endif
