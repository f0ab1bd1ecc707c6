/* Tells the user what of a USDT probe cannot be recorded. */
#ifndef LTTCTF_PRELOAD_USDT_NOTICE_H
#define LTTCTF_PRELOAD_USDT_NOTICE_H

#include "liblttctf/process/process.h"
#include "liblttctf/shared/string-builder.h"
#include "preload/image/notices.h"

/* The parts are joined, and follow the program's name in a sentence. */
#define USDT_NOTICE(...) usdt_notice((const char *const[]){ __VA_ARGS__, NULL })

static inline void usdt_notice(const char *const *parts)
{
	/* The process lock guards it, which spares the stack. */
	static char text[1024];
	struct lttctf_string_builder builder;
	struct lttctf_lock_guard guard;

	if (!lttctf_process_lock(&guard))
		return;
	for (builder = lttctf_string_start(text, sizeof(text)); *parts; parts++)
		lttctf_string_add(&builder, *parts);
	notice_add(&lttctf_process.identity, text);
	lttctf_unlock(&guard);
}

#endif
