#include "study/pace.h"

#include "base/clock.h"
#include "study/signals.h"

enum { LONGEST_STRIDE = 64 };

static const double wanted_gap = 0.02;

void ks_pace_read(ks_pace *pace, ks_team *team) {
    double greatest[2] = {ks_clock() - pace->started, ks_signals_received()};
    ks_team_reduce(team, NULL, 0, greatest, 2);
    pace->gap = greatest[0] - pace->now;
    pace->now = greatest[0];
    pace->signal = (int)greatest[1];
}

bool ks_pace_advance(ks_pace *pace, ks_team *team) {
    if (++pace->since_reading < pace->stride) {
        return false;
    }
    ks_pace_read(pace, team);
    int done = pace->since_reading;
    if (pace->gap > wanted_gap) {
        pace->stride = (int)(done * wanted_gap / pace->gap);
    } else {
        pace->stride = 2 * done < LONGEST_STRIDE ? 2 * done : LONGEST_STRIDE;
    }
    pace->since_reading = 0;
    return true;
}

bool ks_interval_due(const ks_interval *interval, int64_t iteration, const ks_pace *pace,
                     double last) {
    if (interval->iterations > 0) {
        return iteration % interval->iterations == 0;
    }
    return interval->seconds > 0 && pace->now - last >= interval->seconds;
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
