#include "tools/analysis/pass/fields.h"

#include "tools/print/json-event.h"
#include "tools/print/text-value.h"
#include "tools/text/json.h"

struct field_list fields_of_span(const struct span_state *span)
{
	return (struct field_list){ { &span->fields },
				    .stack_fields = { span->class->stack_field } };
}

struct field_list fields_of_half(const struct event *event)
{
	return (struct field_list){ { NULL, &event->item->fields },
				    .stack_fields = { -1, event->class->stack_field } };
}

struct field_list fields_of_event(const struct event *event)
{
	struct field_list list = fields_of_half(event);

	if (event_ends_span(event)) {
		list.parts[0] = &event->span->fields;
		list.stack_fields[0] = event->span->class->stack_field;
		list.repeats_key = event->span->head.is_request;
	}
	return list;
}

const struct ctf_value *fields_next(struct field_list *list, const char **name)
{
	for (; list->part < ARRAY_SIZE(list->parts);
	     list->part++, list->index = list->repeats_key) {
		const struct ctf_value *part = list->parts[list->part];

		while (part && part->type && list->index < part->count) {
			size_t index = list->index++;

			*name = part->type->compound.fields[index].name;
			if ((int)index != list->stack_fields[list->part] &&
			    (list->part || !list->parts[1] ||
			     ctf_field_index(list->parts[1]->type, *name) < (int)list->repeats_key))
				return &part->items[index];
		}
	}
	return NULL;
}

void fields_add_text(struct buffer *out, struct field_list list)
{
	const struct ctf_value *value;
	const char *name;

	for (bool is_first = true; (value = fields_next(&list, &name)); is_first = false) {
		buffer_add_text(out, is_first ? "" : ", ");
		buffer_add_text(out, name);
		buffer_add_byte(out, '=');
		text_add_value(out, value);
	}
}

void fields_add_json(struct buffer *out, struct field_list list)
{
	const struct ctf_value *value;
	const char *name;

	json_open_object(out, NULL);
	while ((value = fields_next(&list, &name))) {
		json_add_key(out, name);
		json_add_value(out, value);
		if (value->type->kind == CTF_ARRAY && strcmp(name, "data") == 0)
			json_add_data_hex(out, value);
	}
	json_close_object(out);
}
