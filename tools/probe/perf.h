/* Merges the kernel's records by time, and acts on each. */
#ifndef LTTCTF_PROBE_PERF_H
#define LTTCTF_PROBE_PERF_H

/* Handles the records up to the present, and moves probe_now() there. It is cheap if there are
 * none. */
void perf_catch_up(void);

#endif
