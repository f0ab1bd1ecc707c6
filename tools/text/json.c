#include "tools/text/json.h"

#include "tools/text/format.h"

void json_begin_item(struct buffer *out)
{
	if (!strchr("{[", out->data[out->size - 1]))
		buffer_add_byte(out, ',');
}

void json_add_name(struct buffer *out, const char *name)
{
	json_begin_item(out);
	format_json_string(out, name);
	buffer_add_byte(out, ':');
}

void json_add_text(struct buffer *out, const char *name, const char *text)
{
	json_add_name(out, name);
	if (text)
		format_json_string(out, text);
	else
		buffer_add_text(out, "null");
}

void json_add_number(struct buffer *out, const char *name, uint64_t number)
{
	json_add_name(out, name);
	format_unsigned(out, number);
}

void json_add_bool(struct buffer *out, const char *name, bool value)
{
	json_add_name(out, name);
	buffer_add_text(out, value ? "true" : "false");
}
