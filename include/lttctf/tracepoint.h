/*
 * One-line tracepoints for C11 and C++11 onward. Link with `pkg-config --libs lttctf`.
 *
 *	TRACEPOINT(app, started);
 *	TRACEPOINT(app, request, id, path);		a variable names its field
 *	TRACEPOINT(app, reply, (status, r->status));	or (name, expression)
 *
 * The event is named provider:name and takes up to 32 fields, whose types are inferred. Arguments
 * are evaluated once, left to right, when the event is on, and never when it is off. A tracepoint
 * keeps errno and may be used in a signal handler.
 */
#ifndef LTTCTF_TRACEPOINT_H
#define LTTCTF_TRACEPOINT_H

/* The macros use GNU extensions, which must not trip the user's -Wpedantic. */
#pragma GCC system_header

#include <lttctf/detail/event.h>

/* Pasting passes the arguments on unexpanded, so that `unix` and `errno` are usable names. */
#define TRACEPOINT(provider, ...)                                   \
	LTTCTF_TRACEPOINT_(, #provider, lttctf_provider_##provider, \
			   LTTCTF_COUNT_(~, ##__VA_ARGS__), ##__VA_ARGS__, ~)

#endif
