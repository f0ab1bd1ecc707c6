/* Says whether the events of a class are halves of spans, and how they name each other. */
#ifndef LTTCTF_SPANS_CLASS_H
#define LTTCTF_SPANS_CLASS_H

#include <string.h>

#include "tools/ctf/model/types.h"

/* doc/reference/format.md describes these. */
#define SPAN_ID_CONTEXT "span_id"
#define SPAN_POINT_URI "lttctf-role:point"
#define SPAN_REQUEST_URI "lttctf-role:request"
#define SPAN_STAGE_URI "lttctf-role:stage"
#define SPAN_COUNTER_URI "lttctf-role:counter"
#define SPAN_USDT_URI "lttctf-role:usdt-span"
#define SPAN_FUNCTION_URI "lttctf:@functions"
#define SPAN_SCHED_URI "lttctf:@sched"

enum span_role { SPAN_NONE, SPAN_BEGIN, SPAN_END };

struct span_class {
	enum span_role role;
	const char *text;
	size_t length; /* without _begin or _end */
	/* Indexes, or -1. */
	int id; /* in the event's context */
	int function; /* among the fields of func:entry and func:exit */
	int target; /* these two are among the fields of func:unwind */
	int source;
	bool is_patched; /* a function of --function, whose id is a stack pointer */
	bool is_outside; /* its events come from outside the process */
	bool is_lttngs; /* a half by the naming of LTTng's own libraries */
	/* The first field of these is an integer, which is the key. */
	bool is_request;
	bool is_stage; /* only its beginning says so */
	bool is_counter; /* it is no span, and its first field is a number */
};

static inline struct span_class span_class_by_name(const char *name)
{
	const char *suffix = strrchr(name, '_');
	struct span_class class = { SPAN_NONE,	    name,	  strlen(name), .id = -1,
				    .function = -1, .target = -1, .source = -1 };

	if (suffix && strcmp(suffix, "_begin") == 0)
		class.role = SPAN_BEGIN;
	if (suffix && strcmp(suffix, "_end") == 0)
		class.role = SPAN_END;
	if (class.role)
		class.length = suffix - name;
	return class;
}

struct span_class span_class_of(const struct ctf_event_class *declared);

#endif
