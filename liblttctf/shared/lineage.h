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

/* In it the shim passes on the pids that sessions track, each with a comma after it. */
#define LTTCTF_ANCESTORS_VARIABLE "LTTCTF_ANCESTORS"

/* An exec loses them. This adds those that /proc still shows, and those of that variable's value.
 */
void lttctf_lineage_add_ancestors(const char *passed_on);

bool lttctf_lineage_has(int32_t pid);

#endif
