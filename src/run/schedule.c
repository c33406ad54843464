#include "run/schedule.h"

#include "base/clock.h"
#include "run/signals.h"

enum { LONGEST_STRIDE = 64 };

static const double wanted_gap = 0.02;

void ks_schedule_read(ks_schedule *schedule, ks_team *team) {
    double greatest[2] = {ks_clock() - schedule->started, ks_signals_received()};
    ks_team_reduce(team, NULL, 0, greatest, 2);
    schedule->gap = greatest[0] - schedule->now;
    schedule->now = greatest[0];
    schedule->signal = (int)greatest[1];
}

bool ks_schedule_advance(ks_schedule *schedule, ks_team *team) {
    if (++schedule->since_reading < schedule->stride) {
        return false;
    }
    ks_schedule_read(schedule, team);
    int done = schedule->since_reading;
    if (schedule->gap > wanted_gap) {
        schedule->stride = (int)(done * wanted_gap / schedule->gap);
    } else {
        schedule->stride = 2 * done < LONGEST_STRIDE ? 2 * done : LONGEST_STRIDE;
    }
    schedule->since_reading = 0;
    return true;
}

bool ks_interval_due(const ks_interval *interval, int64_t iteration, const ks_schedule *schedule,
                     double last) {
    if (interval->iterations > 0) {
        return iteration % interval->iterations == 0;
    }
    return interval->seconds > 0 && schedule->now - last >= interval->seconds;
}

static bool is_power_of_two(int64_t number) {
    return number > 0 && (number & (number - 1)) == 0;
}

bool ks_automatic_frame_due(int64_t iteration, int64_t points) {
    const int64_t powers_of_four = INT64_C(0x5555555555555555);
    if (points >= 1000000) { /* 16, 64, 256 ... */
        return iteration >= 16 && is_power_of_two(iteration) && (iteration & powers_of_four) != 0;
    }
    return iteration >= 8 && is_power_of_two(iteration);
}

bool ks_frames_are_light(const ks_settings *settings, int64_t points) {
    const int64_t too_many_to_play = 20000000;
    const bool automatic =
        settings->output_detail == KS_AUTOMATIC_DETAIL && settings->output_every.iterations < 0;
    return automatic ? points >= too_many_to_play : settings->output_detail == KS_LIGHT_DETAIL;
}
