/* Writes what the prototype parser understood in a form that a test can compare. */
#ifndef LTTCTF_TESTS_CALL_DESCRIBE_H
#define LTTCTF_TESTS_CALL_DESCRIBE_H

#include "liblttctf/shared/descriptor.h"
#include "tools/common/alloc.h"
#include "tools/ctl/call/prototype.h"

static inline void describe_type(FILE *out, uint8_t type)
{
	static const char *const names[] = { "void", "bool", "float", "double", "text", "ptr" };

	if (lttctf_type_is_integer(type))
		fprintf(out, "%c%u", type & LTTCTF_INTEGER_SIGNED ? 's' : 'u',
			8 * lttctf_integer_bytes(type));
	else
		fputs(names[type], out);
}

/* Such as "s32 puts(text s);", or the error. The caller frees it. */
static inline char *describe(const char *text)
{
	struct prototype_list list = { 0 };
	char *result = prototype_list_add(&list, "in", text);
	size_t size;
	FILE *out = result ? NULL : open_memstream(&result, &size);

	for (size_t i = 0; out && i < list.count; i++) {
		const struct prototype *prototype = &list.items[i];

		describe_type(out, prototype->result);
		fprintf(out, " %s(", prototype->name);
		for (unsigned int j = 0; j < prototype->parameter_count; j++) {
			fputs(j ? ", " : "", out);
			describe_type(out, prototype->parameter_types[j]);
			fprintf(out, " %s", prototype->parameter_names[j]);
		}
		fputs(");", out);
	}
	if (out)
		fclose(out);
	prototype_list_free(&list);
	return result;
}

#endif
