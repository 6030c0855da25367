/* How many CPUs this process may use: the smallest of the machine's count, its affinity mask and its cgroup's quota. */
#ifndef TP_BASE_CPUS_H
#define TP_BASE_CPUS_H

unsigned tp_cpu_count(void);
/* How many threads can run at one instant. This ignores the quota, and so reads no files. */
unsigned tp_cpu_affinity_count(void);

#endif
