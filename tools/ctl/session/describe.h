/* A session, from a section of the daemon's reply, as text and as JSON. */
#ifndef LTTCTF_CTL_SESSION_DESCRIBE_H
#define LTTCTF_CTL_SESSION_DESCRIBE_H

#include "tools/common/pairs.h"

/* Its options, rules, tracking and totals, on a few lines. */
void describe_as_text(struct buffer *out, const struct pairs *session);

/* The members of an object, without its braces. */
void describe_as_json(struct buffer *out, const struct pairs *session);

/* Nothing in the arguments can act on a terminal. */
void describe_line(struct buffer *out, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Each starts with a comma unless it opens an object. A text of NULL is null. */
void json_add_name(struct buffer *out, const char *name);
void json_add_text(struct buffer *out, const char *name, const char *text);
void json_add_number(struct buffer *out, const char *name, uint64_t number);
void json_add_bool(struct buffer *out, const char *name, bool value);

/* The reply's notices and errors. */
void json_add_warnings(struct buffer *out, const struct pairs *reply);

/* Adds a comma unless the item is the first of its array. */
void json_begin_item(struct buffer *out);

/* Writes it to standard output and frees it. Returns the exit status. */
int describe_flush(struct buffer *out);

#endif
