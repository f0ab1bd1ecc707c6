#include "tools/spans/class.h"

#include "liblttctf/shared/usdt-name.h"

struct span_class span_class_of(const struct ctf_event_class *declared)
{
	struct span_class class = span_class_by_name(declared->name);
	bool is_entry = strcmp(declared->name, "func:entry") == 0;

	if (declared->uri && strcmp(declared->uri, SPAN_POINT_URI) == 0) {
		class.role = SPAN_NONE;
		class.length = strlen(class.text);
	} else if (declared->uri && strcmp(declared->uri, SPAN_USDT_URI) == 0) {
		struct lttctf_usdt_half half = lttctf_usdt_half_of(class.text, strlen(class.text));

		class.role = half.role == LTTCTF_ROLE_SPAN_BEGIN ? SPAN_BEGIN :
			     half.role				 ? SPAN_END :
								   SPAN_NONE;
		class.length = half.stem_length;
	} else if (is_entry || strcmp(declared->name, "func:exit") == 0) {
		class.function = ctf_integer_field_index(declared->fields, "function");
		if (class.function >= 0)
			class.role = is_entry ? SPAN_BEGIN : SPAN_END;
	} else if (strcmp(declared->name, "func:unwind") == 0) {
		class.target = ctf_integer_field_index(declared->fields, "stack_pointer");
		class.source = ctf_integer_field_index(declared->fields, "from");
	}
	class.is_patched = class.role && class.function < 0 && declared->uri &&
			   strcmp(declared->uri, SPAN_FUNCTION_URI) == 0;
	class.is_outside = declared->uri && strcmp(declared->uri, SPAN_SCHED_URI) == 0;
	/* Another tracer's context of this name may mean anything. */
	if (class.role && declared->context && declared->context->compound.count == 1)
		class.id = ctf_integer_field_index(declared->context, SPAN_ID_CONTEXT);
	return class;
}
