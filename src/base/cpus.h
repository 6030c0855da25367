/* How many CPUs this process may use: the least of the machine's, its affinity and its cgroup's quota. */
#ifndef TP_BASE_CPUS_H
#define TP_BASE_CPUS_H

unsigned tp_cpu_count(void);
/* Without the quota: how many threads can be running at one instant. Cheap. */
unsigned tp_cpu_affinity_count(void);

#endif
