/* A saved session: its settings as lines of NAME = VALUE, which people may edit. */
#ifndef LTTCTF_CTL_SESSION_SESSION_FILE_H
#define LTTCTF_CTL_SESSION_SESSION_FILE_H

#include "tools/common/pairs.h"

#define SESSION_FILE_FORMAT 1
#define MAX_SESSION_FILE_SIZE (512 << 10)

void session_file_format(const struct pairs *settings, struct buffer *text);

/* Checks the settings too. Returns NULL, or a message that names the line, to be freed. */
char *session_file_parse(const char *name, const char *text, size_t size, struct pairs *settings);

/* Whether the text starts like a session file of any format. It may have errors further on. */
bool is_session_file(const char *text, size_t size);

#endif
