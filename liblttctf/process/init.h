/* What the runtime does when it is loaded. */
#ifndef LTTCTF_PROCESS_INIT_H
#define LTTCTF_PROCESS_INIT_H

/* Adds the runtime's fork handler. A shim that was loaded late leaves that to its first attach. */
void lttctf_watch_forks(void);

#endif
