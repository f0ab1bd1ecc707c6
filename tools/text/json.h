/* Adds to a JSON object or array that is open at the end of the buffer, and places the commas. */
#ifndef LTTCTF_CTL_SESSION_JSON_MEMBERS_H
#define LTTCTF_CTL_SESSION_JSON_MEMBERS_H

#include "tools/common/buffer.h"

/* After these two the caller adds the value. */
void json_begin_item(struct buffer *out);
void json_add_name(struct buffer *out, const char *name);

/* A text of NULL is null. */
void json_add_text(struct buffer *out, const char *name, const char *text);
void json_add_number(struct buffer *out, const char *name, uint64_t number);
void json_add_bool(struct buffer *out, const char *name, bool value);

#endif
