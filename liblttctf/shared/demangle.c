/* A part of liblttctf-stubs.so and of the tools. These demanglers use no heap, but up to 200 KiB of
 * stack. */
#include "liblttctf/shared/demangle.h"

#include <string.h>

#include "liblttctf/shared/string-builder.h"

/* From libiberty/demangle.h, which clashes with libc's headers. */
typedef void piece_callback(const char *piece, size_t length, void *context);
int cplus_demangle_v3_callback(const char *, int options, piece_callback *, void *context);
int rust_demangle_callback(const char *, int options, piece_callback *, void *context);

static void add_piece(const char *piece, size_t length, void *context)
{
	struct lttctf_string_builder *text = context;

	while (length-- && text->next < text->last)
		*text->next++ = *piece++;
	*text->next = '\0';
}

__attribute__((visibility("default"))) bool lttctf_demangle(const char *symbol, char *name,
							    size_t size)
{
	struct lttctf_string_builder text = lttctf_string_start(name, size);

	if (rust_demangle_callback(symbol, 0, add_piece, &text))
		return true;
	text = lttctf_string_start(name, size);
	return cplus_demangle_v3_callback(symbol, 0, add_piece, &text);
}
