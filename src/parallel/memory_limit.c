#include "parallel/memory_limit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/vec3.h"

enum { LINE_SIZE = 4096 };

ks_bytes_text ks_bytes_text_of(double bytes) {
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit < 5; unit++) {
        bytes /= 1000;
    }
    ks_bytes_text size;
    (void)snprintf(size.text, sizeof size.text, "%.3g %s", bytes, units[unit]);
    return size;
}

/* The `index`th number of a file's first line; `missing` if there is none, as for `max`. */
static double read_number(const char *path, int index, double missing) {
    char line[256] = "";
    FILE *stream = fopen(path, "r");
    if (stream != NULL) {
        if (fgets(line, sizeof line, stream) == NULL) {
            line[0] = '\0';
        }
        (void)fclose(stream);
    }
    double number = missing;
    char *cursor = line;
    for (int i = 0; i <= index; i++) {
        const char *start = cursor;
        number = strtod(start, &cursor);
        if (cursor == start) {
            return missing;
        }
    }
    return number;
}

static double least_up_from(char *group, const char *mount, const char *branch, const char *file) {
    double limit = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        char path[2 * LINE_SIZE];
        (void)snprintf(path, sizeof path, "%s%s%s/%s", mount, branch, group, file);
        limit = ks_min(limit, read_number(path, 0, INFINITY));
    }
    return limit;
}

double ks_cgroup_memory_limit(const char *membership, const char *mount) {
    double limit = INFINITY;
    FILE *stream = fopen(membership, "r");
    if (stream == NULL) {
        return limit;
    }
    char line[LINE_SIZE];
    while (fgets(line, sizeof line, stream) != NULL) {
        char *version_1 = strstr(line, ":memory:");
        if (strncmp(line, "0::", 3) == 0) {
            limit = ks_min(limit, least_up_from(line + 3, mount, "", "memory.max"));
        } else if (version_1 != NULL) {
            limit = ks_min(limit, least_up_from(version_1 + strlen(":memory:"), mount, "/memory",
                                                "memory.limit_in_bytes"));
        }
    }
    (void)fclose(stream);
    return limit;
}

/* What is left of a limit of the process. Address space that is mapped but not resident, as MPI's
 * mostly is, counts against such a limit and is in no estimate. */
static double process_room(int resource, int statm_field) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return INFINITY;
    }
    const char *statm = "/proc/self/statm";
    double idle_pages = ks_max(read_number(statm, statm_field, 0) - read_number(statm, 1, 0), 0);
    return ks_max((double)limit.rlim_cur - idle_pages * (double)sysconf(_SC_PAGESIZE), 0);
}

static int ranks_on_this_node(const ks_team *team) {
    int count = 1;
    if (team->size > 1) {
        MPI_Comm node;
        MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Comm_size(node, &count);
        MPI_Comm_free(&node);
    }
    return count;
}

bool ks_memory_check(ks_team *team, double total_bytes, double rank_bytes, const char *to_shrink,
                     ks_error *error) {
    const double node_bytes = total_bytes * ranks_on_this_node(team) / team->size;
    const double pages = (double)sysconf(_SC_PHYS_PAGES);
    const struct {
        double need, room;
        const char *where, *what, *remedy;
    } limits[] = {
        {node_bytes, pages > 0 ? pages * (double)sysconf(_SC_PAGESIZE) : INFINITY, "node",
         "the node has", "Use more nodes"},
        {node_bytes, ks_cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"), "node",
         "the job or container is limited to", "Ask for more memory or more nodes"},
        {rank_bytes, process_room(RLIMIT_AS, 0), "rank", "`ulimit -v` leaves",
         "Raise the limit or use more ranks"},
        {rank_bytes, process_room(RLIMIT_DATA, 5), "rank", "`ulimit -d` leaves",
         "Raise the limit or use more ranks"},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof limits / sizeof *limits; i++) {
        ok = limits[i].need <= limits[i].room ||
             ks_fail(error, KS_BAD_INPUT,
                     "not enough memory: the estimate is %s in all and %s on one %s, but %s %s. "
                     "%s, or %s",
                     ks_bytes_text_of(total_bytes).text, ks_bytes_text_of(limits[i].need).text,
                     limits[i].where, limits[i].what, ks_bytes_text_of(limits[i].room).text,
                     limits[i].remedy, to_shrink);
    }
    return ks_team_agree(team, ok, error);
}
