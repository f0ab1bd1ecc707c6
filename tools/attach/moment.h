/* Judges whether a thread may call dlopen() where it is, by its whole stack. */
#ifndef LTTCTF_ATTACH_MOMENT_H
#define LTTCTF_ATTACH_MOMENT_H

#include "tools/attach/glibc.h"
#include "tools/attach/pause.h"

enum moment {
	MOMENT_SAFE,
	MOMENT_ON_LOCK,
	MOMENT_IN_OTHER_CALL,
	MOMENT_IN_LIBC,
	MOMENT_IN_CALLBACK,
	MOMENT_IN_LOADER,
	MOMENT_IN_ALLOCATOR,
	MOMENT_MAYBE_IN_ALLOCATOR,
	MOMENT_IN_HANDLER,
	MOMENT_IN_TRACER,
	MOMENT_ON_OTHER_STACK,
	MOMENT_LOW_ON_STACK,
	MOMENT_COUNT
};

struct judge {
	const struct tracee *tracee;
	const struct glibc *glibc;
	struct range place;
};

/* Of a thread that is asleep and not paused. MOMENT_SAFE means only that it is worth pausing. */
enum moment moment_of_sleeper(const struct judge *judge, const struct task *task,
			      const struct system_call *call);

/* `room` is how much of its stack the stub needs. */
enum moment moment_of_paused(const struct judge *judge, const struct pause *pause, size_t room);

/* Words that follow "the thread was". */
const char *moment_text(enum moment moment);

#endif
