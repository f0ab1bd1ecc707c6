#include "tools/spans/class.h"

#include "liblttctf/shared/usdt-name.h"

static bool has_uri(const struct ctf_event_class *declared, const char *uri)
{
	return declared->uri && strcmp(declared->uri, uri) == 0;
}

static bool starts_with_number(const struct ctf_type *fields, bool may_be_real)
{
	const struct ctf_type *first =
		fields && fields->compound.count ? fields->compound.fields[0].type : NULL;

	return first && ((first->kind == CTF_INTEGER && first->integer.size <= 64) ||
			 (first->kind == CTF_FLOAT && may_be_real));
}

/* Whatever follows libc's calls relies on their nesting. */
static bool has_key(const struct ctf_event_class *declared, const char *uri)
{
	return has_uri(declared, uri) && starts_with_number(declared->fields, false) &&
	       strncmp(declared->name, "libc:", strlen("libc:")) != 0 &&
	       strncmp(declared->name, "syscall:", strlen("syscall:")) != 0;
}

static void find_lttngs_half(struct span_class *class)
{
	static const char *const spans[][3] = {
		{ "lttng_ust_pthread:pthread_mutex_lock", "_req", "_acq" },
		{ "lttng_ust_cyg_profile:func", "_entry", "_exit" },
		{ "lttng_ust_cyg_profile_fast:func", "_entry", "_exit" },
	};

	for (size_t i = 0; i < sizeof(spans) / sizeof(*spans); i++) {
		size_t length = strlen(spans[i][0]);

		for (enum span_role role = SPAN_BEGIN; role <= SPAN_END; role++) {
			if (strncmp(class->text, spans[i][0], length) != 0 ||
			    strcmp(class->text + length, spans[i][role]) != 0)
				continue;
			class->role = role;
			class->length = length;
			class->is_lttngs = true;
		}
	}
}

struct span_class span_class_of(const struct ctf_event_class *declared)
{
	struct span_class class = span_class_by_name(declared->name);
	bool is_entry = strcmp(declared->name, "func:entry") == 0;

	class.is_request = class.role && has_key(declared, SPAN_REQUEST_URI);
	class.is_stage = class.role == SPAN_BEGIN && has_key(declared, SPAN_STAGE_URI);
	class.is_counter =
		has_uri(declared, SPAN_COUNTER_URI) && starts_with_number(declared->fields, true);
	if (class.is_counter || has_uri(declared, SPAN_POINT_URI)) {
		class.role = SPAN_NONE;
		class.length = strlen(class.text);
	} else if (has_uri(declared, SPAN_USDT_URI)) {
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
	} else {
		find_lttngs_half(&class);
	}
	class.is_patched = class.role && class.function < 0 && has_uri(declared, SPAN_FUNCTION_URI);
	class.is_outside = has_uri(declared, SPAN_SCHED_URI);
	/* Another tracer's context of this name may mean anything. */
	if (class.role && declared->context && declared->context->compound.count == 1)
		class.id = ctf_integer_field_index(declared->context, SPAN_ID_CONTEXT);
	return class;
}
