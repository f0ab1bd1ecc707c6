/* The value of LD_PRELOAD. */
#ifndef LTTCTF_PROTOCOL_PRELOAD_LIST_H
#define LTTCTF_PROTOCOL_PRELOAD_LIST_H

#define SHIM_NAME "liblttctf-preload.so"

/* Returns its libraries, except any shim, each after a colon. The caller frees the list. */
char *preload_list_of_others(void);

#endif
