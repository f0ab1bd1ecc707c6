/* lttctf list BINARY, and --pid. */
#ifndef LTTCTF_CTL_LIST_LIST_BINARY_H
#define LTTCTF_CTL_LIST_LIST_BINARY_H

#include <stdbool.h>
#include <stdint.h>

/* These return the exit status. */
int list_binary(const char *path, bool wants_json);
int list_process(int32_t pid, bool wants_json);

#endif
