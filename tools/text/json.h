/*
 * Writes compact JSON at the end of a buffer, and places the commas.
 *
 * The writer keeps no state: the last byte in the buffer shows whether a comma is needed. So an
 * outermost value must start in an empty buffer or after a newline, and the buffer must not be
 * emptied in the middle of it.
 *
 * `key` is the name of an object's member. It is NULL for an element of an array, for an outermost
 * value, and for the value that follows json_add_key().
 */
#ifndef LTTCTF_TEXT_JSON_H
#define LTTCTF_TEXT_JSON_H

#include "tools/text/format.h"
#include "tools/ctf/read/stream-state.h"

/* Adds the comma, if one is needed, and the key, if there is one. The caller adds the value. */
void json_add_key(struct buffer *out, const char *key);

void json_open_object(struct buffer *out, const char *key);
void json_open_array(struct buffer *out, const char *key);

static inline void json_close_object(struct buffer *out)
{
	buffer_add_byte(out, '}');
}

static inline void json_close_array(struct buffer *out)
{
	buffer_add_byte(out, ']');
}

/* Opens again the object or array that was just closed, so that more can be added to it. */
static inline void json_reopen(struct buffer *out)
{
	out->size--;
}

/* Adds null if `text` is NULL. */
void json_add_text(struct buffer *out, const char *key, const char *text);
void json_add_number(struct buffer *out, const char *key, uint64_t number);
void json_add_signed(struct buffer *out, const char *key, int64_t number);
void json_add_real(struct buffer *out, const char *key, double finite);
void json_add_bool(struct buffer *out, const char *key, bool value);
void json_add_null(struct buffer *out, const char *key);

/*
 * For code that writes the same keys many times: write the object once, and call this in place of
 * each value that varies. Returns the text since the last call, ready for buffer_add_short().
 */
struct ctf_text json_cut(struct arena *arena, struct buffer *out, const char *key);

#endif
