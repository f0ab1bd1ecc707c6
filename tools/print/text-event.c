#include "tools/print/text-event.h"

#include "liblttctf/shared/syscalls/table.h"
#include "tools/print/text-value.h"

static struct ctf_text make_text(struct arena *arena, const char *before, const char *name,
				 size_t length, const char *after)
{
	struct buffer text = { 0 };

	buffer_add_text(&text, before);
	format_for_terminal(&text, name, length);
	buffer_add_text(&text, after);
	return (struct ctf_text){ format_move_to(arena, &text), text.size };
}

static enum text_style style_of(const struct ctf_type *type)
{
	if (type->kind != CTF_INTEGER || type->integer.size > 64 || type->integer.base ||
	    type->integer.is_text || type->integer.is_boolean)
		return TEXT_ANY;
	return type->integer.is_signed ? TEXT_SIGNED : TEXT_UNSIGNED;
}

static const struct lttctf_syscall *system_call_of(const struct span_class *name)
{
	size_t prefix = strlen(LTTCTF_SYSCALL_PROVIDER);

	if (!name->role || strncmp(name->text, LTTCTF_SYSCALL_PROVIDER, prefix) != 0)
		return NULL;
	return lttctf_syscall_find(name->text + prefix, name->length - prefix);
}

static void list_fields(struct arena *arena, struct text_class *class, const struct ctf_type *type)
{
	const struct lttctf_syscall *call = system_call_of(&class->name);

	class->fields = arena_alloc(arena, type->compound.count * sizeof(*class->fields));
	for (int i = 0; i < (int)type->compound.count; i++) {
		const char *name = type->compound.fields[i].name;
		struct text_field *field = &class->fields[class->field_count];

		if (i == class->ret || i == class->error)
			continue;
		class->shows_key_apart |=
			!i && class->name.is_request && class->name.role == SPAN_END;
		field->label =
			make_text(arena, class->field_count++ > class->shows_key_apart ? ", " : "",
				  name, strlen(name), "=");
		field->location = (struct ctf_location){ CTF_EVENT_FIELDS, i };
		if (ctf_integer_field_index(type, name) >= 0)
			field->constants =
				constants_for(class->name.text, class->name.length, call, name);
		field->style =
			field->constants.table ? TEXT_ANY : style_of(type->compound.fields[i].type);
	}
}

static void list_contexts(struct arena *arena, struct text_class *class,
			  const struct ctf_item *event)
{
	const struct ctf_stream_plan *stream = event->stream->packet.plan;
	struct context_list list = context_list_of(arena, stream, &event->event->class);

	class->contexts = arena_alloc(arena, list.count * sizeof(*class->contexts));
	for (size_t i = 0; i < list.count; i++) {
		const struct ctf_field *declared =
			context_field(stream, &event->event->class, list.locations[i]);
		struct text_field *field = &class->contexts[class->context_count];

		/* The line has the thread's id already, and a span's halves are joined. */
		if (strcmp(declared->name, "thread_name") == 0 ||
		    (list.locations[i].scope == CTF_EVENT_CONTEXT && class->name.id >= 0))
			continue;
		field->label = make_text(arena, class->context_count++ ? ", " : " {",
					 declared->name, strlen(declared->name), "=");
		field->location = list.locations[i];
		field->style = style_of(declared->type);
	}
}

struct text_class *text_class_make(struct arena *arena, const struct palette *palette,
				   const struct ctf_item *event)
{
	const struct ctf_type *fields = event->event->class.fields;
	struct text_class *class = arena_alloc(arena, sizeof(*class));

	class->name = span_class_of(&event->event->class);
	/* A function's entry and exit each have a line. */
	if (class->name.function >= 0)
		class->name.role = SPAN_NONE;
	if (class->name.is_lttngs)
		class->name = span_class_by_name(class->name.text);
	class->title = make_text(arena, palette->name, class->name.text, class->name.length,
				 palette->plain);
	class->ret = class->name.role == SPAN_BEGIN ? -1 : ctf_field_index(fields, "ret");
	class->error =
		class->name.role == SPAN_BEGIN ? -1 : ctf_integer_field_index(fields, "errno");
	if (class->ret >= 0 && ctf_integer_field_index(fields, "ret") >= 0)
		class->ret_constants =
			constants_for(class->name.text, class->name.length, NULL, "ret").table;
	if (fields)
		list_fields(arena, class, fields);
	list_contexts(arena, class, event);
	return class;
}

static bool add_names(struct buffer *out, const struct text_field *field,
		      const struct ctf_value *value)
{
	const struct constant *table = field->constants.table;

	if (field->constants.choice)
		table = field->location.index && value[-1].type->kind == CTF_INTEGER ?
				constants_choose(field->constants, (int64_t)value[-1].bits) :
				NULL;
	return constants_add(out, table, value->bits & ctf_mask(ctf_number_size(value->type)));
}

static inline __attribute__((always_inline)) void
add_field(struct buffer *out, const struct text_field *field, const struct ctf_value *value)
{
	buffer_add_short(out, field->label.bytes, field->label.length);
	if (field->style == TEXT_UNSIGNED)
		format_unsigned(out, value->bits);
	else if (field->style == TEXT_SIGNED)
		format_signed(out, (int64_t)value->bits);
	else if (!field->constants.table || !add_names(out, field, value))
		text_add_value(out, value);
}

static inline __attribute__((always_inline)) void
add_fields(struct buffer *out, const struct text_class *class, const struct ctf_item *event)
{
	for (size_t i = class->shows_key_apart; i < class->field_count; i++)
		add_field(out, &class->fields[i],
			  &event->fields.items[class->fields[i].location.index]);
}

void text_add_call(struct buffer *out, const struct text_class *class, const struct ctf_item *event)
{
	buffer_add_short(out, class->title.bytes, class->title.length);
	buffer_add_byte(out, '(');
	if (class->shows_key_apart) {
		add_field(out, &class->fields[0], &event->fields.items[0]);
		buffer_add_text(out, ", ");
	}
	if (class->name.role == SPAN_END)
		buffer_add_text(out, "...");
	else
		add_fields(out, class, event);
	buffer_add_byte(out, ')');
	for (size_t i = 0; i < class->context_count; i++)
		add_field(out, &class->contexts[i],
			  context_value(event, class->contexts[i].location));
	if (class->context_count)
		buffer_add_byte(out, '}');
}

void text_add_result(struct buffer *out, const struct palette *palette,
		     const struct text_class *class, const struct ctf_item *event)
{
	if (class->ret >= 0) {
		const struct ctf_value *ret = &event->fields.items[class->ret];

		buffer_add_text(out, " = ");
		if (!class->ret_constants ||
		    !constants_add(out, class->ret_constants, (uint32_t)ret->bits))
			text_add_value(out, ret);
	}
	if (class->error >= 0 && event->fields.items[class->error].bits) {
		buffer_add_byte(out, ' ');
		buffer_add_text(out, palette->alarm);
		constants_add_errno(out, (int64_t)event->fields.items[class->error].bits);
		buffer_add_text(out, palette->plain);
	}
	if (class->name.role == SPAN_END && class->field_count > class->shows_key_apart) {
		buffer_add_text(out, " (");
		add_fields(out, class, event);
		buffer_add_byte(out, ')');
	}
}
