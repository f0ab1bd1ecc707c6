/* Tells the processes that this one starts which functions to trace. */
#ifndef LTTCTF_CTL_CALL_TABLE_H
#define LTTCTF_CTL_CALL_TABLE_H

#include "tools/ctl/call/option.h"

static inline size_t call_table_count(const struct call_options *options)
{
	return options->prototypes.count + options->function_prototypes.count +
	       options->pattern_count;
}

/* Does nothing if there are none. A failure has been explained to the user. */
bool call_table_publish(const struct call_options *options, const char *rundir);

#endif
