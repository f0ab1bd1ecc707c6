#include "liblttctf/shared/function-event.h"

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/string-builder.h"

size_t lttctf_function_describe(struct lttctf_descriptor *to, const char *name,
				enum lttctf_role role, const struct lttctf_descriptor *like)
{
	const char *suffix = role == LTTCTF_ROLE_SPAN_BEGIN ? "_begin" : "_end";
	struct lttctf_output output = { (char *)to, sizeof(*to) };

	lttctf_output_add(&output, "func:", strlen("func:"));
	lttctf_output_add(&output, name, strlen(name));
	lttctf_output_add(&output, suffix, strlen(suffix) + 1);
	if (like) {
		const char *fields = strchr(lttctf_descriptor_name(like), '\0') + 1;

		lttctf_output_add(&output, fields, (const char *)like + like->size - fields);
	}
	lttctf_output_add(&output, LTTCTF_SPAN_ID_FIELD, sizeof(LTTCTF_SPAN_ID_FIELD));
	if (to)
		*to = (struct lttctf_descriptor){
			.size = output.size,
			.version = LTTCTF_DESCRIPTOR_VERSION,
			.level = LTTCTF_LEVEL_DEBUG,
			.group = LTTCTF_GROUP_FUNCTIONS,
			.role = role,
			.field_count = (like ? like->field_count : 0) + 1,
		};
	return output.size;
}
