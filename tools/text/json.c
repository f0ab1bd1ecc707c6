#include "tools/text/json.h"

void json_add_key(struct buffer *out, const char *key)
{
	char last = out->size ? out->data[out->size - 1] : '\n';

	if (last != '{' && last != '[' && last != ':' && last != ',' && last != '\n')
		buffer_add_byte(out, ',');
	if (!key)
		return;
	format_json_string(out, key);
	buffer_add_byte(out, ':');
}

void json_open_object(struct buffer *out, const char *key)
{
	json_add_key(out, key);
	buffer_add_byte(out, '{');
}

void json_open_array(struct buffer *out, const char *key)
{
	json_add_key(out, key);
	buffer_add_byte(out, '[');
}

void json_add_text(struct buffer *out, const char *key, const char *text)
{
	json_add_key(out, key);
	if (text)
		format_json_string(out, text);
	else
		buffer_add_text(out, "null");
}

void json_add_number(struct buffer *out, const char *key, uint64_t number)
{
	json_add_key(out, key);
	format_unsigned(out, number);
}

void json_add_signed(struct buffer *out, const char *key, int64_t number)
{
	json_add_key(out, key);
	format_signed(out, number);
}

void json_add_real(struct buffer *out, const char *key, double finite)
{
	json_add_key(out, key);
	format_double(out, finite, false);
}

void json_add_bool(struct buffer *out, const char *key, bool value)
{
	json_add_key(out, key);
	buffer_add_text(out, value ? "true" : "false");
}

void json_add_null(struct buffer *out, const char *key)
{
	json_add_text(out, key, NULL);
}

/* One byte stays in the buffer: '0' if the next piece needs a comma, and ':' if not. */
struct ctf_text json_cut(struct arena *arena, struct buffer *out, const char *key)
{
	size_t start = out->data[0] == '0' || out->data[0] == ':';
	struct ctf_text piece;

	json_add_key(out, key);
	piece.length = out->size - start;
	piece.bytes = arena_copy(arena, out->data + start, piece.length + CTF_SLACK);
	out->data[0] = key ? '0' : ':';
	out->size = 1;
	return piece;
}
