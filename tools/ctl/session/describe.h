/* A session, from a section of the daemon's reply, as text and as JSON. */
#ifndef LTTCTF_CTL_SESSION_DESCRIBE_H
#define LTTCTF_CTL_SESSION_DESCRIBE_H

#include "tools/common/pairs.h"

/* Adds its options, rules, tracking and totals, on a few lines. */
void describe_as_text(struct buffer *out, const struct pairs *session);

/* The members of an object, without its braces. */
void describe_as_json(struct buffer *out, const struct pairs *session);

/* Escapes whatever in the line could act on a terminal. */
void add_terminal_line(struct buffer *out, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* A member with the reply's notices and errors. */
void describe_warnings_as_json(struct buffer *out, const struct pairs *reply);

#endif
