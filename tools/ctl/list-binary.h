/* lttctf list BINARY. */
#ifndef LTTCTF_CTL_LIST_BINARY_H
#define LTTCTF_CTL_LIST_BINARY_H

#include <stdbool.h>

/* Returns the exit status. */
int list_binary(const char *path, bool wants_json);

#endif
