/* Writes the process-info events that make the probe's trace of an image stand alone. */
#ifndef LTTCTF_PROBE_PROCESS_INFO_H
#define LTTCTF_PROBE_PROCESS_INFO_H

#include "tools/probe/process.h"
#include "tools/remote/unwind.h"

void process_info_add_types(void);

/* Makes sure that there is a file with room, and that it has the command if that is final. */
void process_info_open(struct process *process);

/* Returns the stack's id in the present file, or 0 if it could not be stored. */
uint32_t process_info_stack(struct process *process, const struct remote_stack *stack,
			    unsigned int depth);

/* Adds the names of generated code that have become known late. */
void process_info_flush(struct process *process);

void process_info_notice(struct process *process, const char *text);

#endif
