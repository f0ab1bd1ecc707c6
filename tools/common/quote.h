/* Makes untrusted text safe for a terminal, a shell or a path. The caller frees each result. */
#ifndef LTTCTF_COMMON_QUOTE_H
#define LTTCTF_COMMON_QUOTE_H

#include <stddef.h>

/* The length of the printable UTF-8 character that starts here, or 0 if none does. */
size_t printable_length(const char *text);

/* Control characters and broken UTF-8 become \xNN. */
char *quote_for_terminal(const char *text);

/* One word of a command line, which the user can paste. */
char *quote_for_shell(const char *text);

/* A file name that is not hidden, not an option and not empty, and needs no quotes. */
char *quote_for_file_name(const char *text);

#endif
