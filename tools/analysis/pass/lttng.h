/* Makes the events of LTTng-UST's helper libraries look like the shim's to the analyzers. */
#ifndef LTTCTF_ANALYSIS_PASS_LTTNG_H
#define LTTCTF_ANALYSIS_PASS_LTTNG_H

#include "tools/analysis/pass/analyzer.h"

/* The libc function that this name of a span or an event stands for, or NULL. */
const char *lttng_libc_name(const char *name);

/* Completes a class that has its label and its fields, and warns of contexts that it lacks. */
void lttng_classify(struct analysis *analysis, struct event_class *class,
		    const struct ctf_item *item);

/* For an event of such a class: sets its image, and the label of an exit that has no address. */
void lttng_complete(struct analysis *analysis, struct event *event);

#endif
