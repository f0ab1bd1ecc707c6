/* @process: forking, waiting, exiting, signalling, and changing ids, root and namespaces. */
#ifndef LTTCTF_PRELOAD_WRAPPERS_PROCESSES_H
#define LTTCTF_PRELOAD_WRAPPERS_PROCESSES_H

/* Adds the handler that records the exit. A late shim leaves that to its first attach. */
void processes_watch_for_exit(void);

#endif
