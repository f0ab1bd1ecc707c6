/*
 * The pids of this process and of those that it descends from, for the rules that track a process
 * with its later children. A fork() passes them on. They are empty in the tools.
 */
#ifndef LTTCTF_SHARED_LINEAGE_H
#define LTTCTF_SHARED_LINEAGE_H

#include <stdbool.h>
#include <stdint.h>

/* Only the latest 32 are kept. */
void lttctf_lineage_add(int32_t pid);

/* An exec loses them, so this reads from /proc those that are still alive. */
void lttctf_lineage_add_ancestors(void);

bool lttctf_lineage_has(int32_t pid);

#endif
