/* The value of LD_PRELOAD. */
#ifndef LTTCTF_PROTOCOL_PRELOAD_LIST_H
#define LTTCTF_PROTOCOL_PRELOAD_LIST_H

#define SHIM_NAME "liblttctf-preload.so"

/* The libraries that it names now, but for any shim, each after a colon. The caller frees it. */
char *preload_list_of_others(void);

#endif
