/* Why the loader will not put the shim into a program. */
#ifndef LTTCTF_COMMON_PRELOAD_CHECK_H
#define LTTCTF_COMMON_PRELOAD_CHECK_H

/* Words to follow the program's name, or NULL if its file shows no obstacle. */
const char *obstacle_to_tracing(const char *path);

#endif
