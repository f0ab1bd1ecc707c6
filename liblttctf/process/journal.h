/*
 * The journal holds the events that others depend on: the command line, the modules and each
 * distinct stack. They go to every session whatever its rules, and are never overwritten.
 */
#ifndef LTTCTF_PROCESS_JOURNAL_H
#define LTTCTF_PROCESS_JOURNAL_H

#include <stdbool.h>

#include <lttctf/abi.h>

#include "liblttctf/shared/layout.h"

/* Needs the process lock. An event that finds no room is counted as lost. */
bool lttctf_journal_add(const struct lttctf_owner *process, struct lttctf_site *site,
			const uint64_t *slots);

/* Needs the process lock. Lets the daemon finish the trace of a child that shared our file. */
void lttctf_journal_add_child_done(const struct lttctf_owner *child);

/* Needs the process lock. Call it before lttctf_process_stop(), to unmap the journal. */
void lttctf_journal_close(void);

#endif
