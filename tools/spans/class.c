#include "tools/spans/class.h"

static int find_number(const struct ctf_type *scope, const char *name)
{
	int index = ctf_field_index(scope, name);
	const struct ctf_type *type = index < 0 ? NULL : scope->compound.fields[index].type;

	return type && type->kind == CTF_INTEGER && type->integer.size <= 64 ? index : -1;
}

struct span_class span_class_of(const struct ctf_event_class *declared)
{
	struct span_class class = span_class_by_name(declared->name);
	bool is_entry = strcmp(declared->name, "func:entry") == 0;

	if (declared->uri && strcmp(declared->uri, SPAN_POINT_URI) == 0) {
		class.role = SPAN_NONE;
		class.length = strlen(class.text);
	} else if (is_entry || strcmp(declared->name, "func:exit") == 0) {
		class.function = find_number(declared->fields, "function");
		if (class.function >= 0)
			class.role = is_entry ? SPAN_BEGIN : SPAN_END;
	} else if (strcmp(declared->name, "func:unwind") == 0) {
		class.target = find_number(declared->fields, "stack_pointer");
		class.source = find_number(declared->fields, "from");
	}
	/* Another tracer's context of this name may mean anything. */
	if (class.role && declared->context && declared->context->compound.count == 1)
		class.id = find_number(declared->context, SPAN_ID_CONTEXT);
	return class;
}
