/* The function behind TRACEPOINT_PRINTF. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include <lttctf/abi.h>

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/sys.h"

#define SHORT_MESSAGE_SIZE 512
/* A message that fills this is too large for a record, and so is counted as lost. */
#define LONG_MESSAGE_SIZE (LTTCTF_MAX_RECORD_SIZE + 1)

static void emit_text(struct lttctf_site *site, const char *text)
{
	lttctf_emit(site, (const uint64_t[]){ (uintptr_t)text, UINT64_MAX });
}

/* Returns false if there is no memory for it. */
__attribute__((format(printf, 2, 0))) static bool emit_long(struct lttctf_site *site,
							    const char *format, va_list arguments)
{
	char *text = lttctf_map_private(LONG_MESSAGE_SIZE);

	if (!text)
		return false;
	vsnprintf(text, LONG_MESSAGE_SIZE, format, arguments);
	emit_text(site, text);
	lttctf_unmap(text, LONG_MESSAGE_SIZE, false);
	return true;
}

void lttctf_printf(struct lttctf_site *site, const char *format, ...)
{
	static const char cut_mark[] = "[cut]";
	char text[SHORT_MESSAGE_SIZE];
	int saved_errno = errno;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	errno = saved_errno; /* for %m, the second time */

	va_start(arguments, format);
	if (length < 0) {
		snprintf(text, sizeof(text), "[cannot format] %s", format);
		emit_text(site, text);
	} else if ((size_t)length < sizeof(text)) {
		emit_text(site, text);
	} else if (!emit_long(site, format, arguments)) {
		__builtin_memcpy(text + sizeof(text) - sizeof(cut_mark), cut_mark,
				 sizeof(cut_mark));
		emit_text(site, text);
	}
	va_end(arguments);
	errno = saved_errno;
}
