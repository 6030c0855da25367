#include "base/cpus.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/platform.h"

#ifdef TP_LINUX

#include <sched.h>

static bool read_line(const char *folder, const char *name, char *line, int size)
{
    char path[PATH_MAX + 64];
    (void)snprintf(path, sizeof(path), "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    bool read = fgets(line, size, file) != NULL;
    (void)fclose(file);
    return read;
}

/* Cgroup v2 has "QUOTA PERIOD" in one file, and v1 has a file for each. "max" or -1 means that there is no quota. */
static unsigned quota_of(const char *folder)
{
    char line[64];
    char *rest = NULL;
    long long quota = 0;
    long long period = 0;
    if (read_line(folder, "cpu.max", line, sizeof(line))) {
        quota = strtoll(line, &rest, 10);
        period = strtoll(rest, NULL, 10);
    } else if (read_line(folder, "cpu.cfs_quota_us", line, sizeof(line))) {
        quota = strtoll(line, NULL, 10);
        period = read_line(folder, "cpu.cfs_period_us", line, sizeof(line)) ? strtoll(line, NULL, 10) : 0;
    }
    return quota > 0 && period > 0 ? (unsigned)((quota + period - 1) / period) : UINT_MAX;
}

/* The quotas of a cgroup's ancestors also apply to it. */
static unsigned least_quota_above(const char *mount, const char *group)
{
    char folder[PATH_MAX + 32];
    unsigned least = UINT_MAX;
    (void)snprintf(folder, sizeof(folder), "%s%s", mount, group);
    while (strlen(folder) >= strlen(mount)) {
        unsigned quota = quota_of(folder);
        least = TP_MIN(least, quota);
        *strrchr(folder, '/') = '\0';
    }
    return least;
}

static unsigned cgroup_quota(void)
{
    unsigned least = UINT_MAX;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) {
        return least;
    }
    for (char line[PATH_MAX]; fgets(line, sizeof(line), groups);) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strchr(line, '/');
        bool unified = strncmp(line, "0::", 3) == 0;
        if (group && (unified || strstr(line, ":cpu,") || strstr(line, ":cpu:") || strstr(line, ",cpu:"))) {
            unsigned quota = least_quota_above(unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu", group);
            least = TP_MIN(least, quota);
        }
    }
    (void)fclose(groups);
    return least;
}

#endif

#ifdef _WIN32

#include <windows.h>

unsigned tp_cpu_affinity_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    unsigned count = 0;
    /* The masks cover only one group of 64 CPUs, so they are used only if the process is confined to part of it. */
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != present) {
        for (; allowed; allowed &= allowed - 1) {
            count++;
        }
    }
    count = count ? count : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return TP_MAX(count, 1);
}

#else

#include <unistd.h>

unsigned tp_cpu_affinity_count(void)
{
#ifdef TP_LINUX
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
        return (unsigned)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

#endif

unsigned tp_cpu_count(void)
{
    unsigned count = tp_cpu_affinity_count();
#ifdef TP_LINUX
    unsigned quota = cgroup_quota();
    count = TP_MIN(count, quota);
#endif
    return count;
}
