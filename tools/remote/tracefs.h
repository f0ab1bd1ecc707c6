/* Reaches the kernel's list of uprobes. */
#ifndef LTTCTF_REMOTE_TRACEFS_H
#define LTTCTF_REMOTE_TRACEFS_H

#define TRACEFS_UPROBES "uprobe_events"

/*
 * Returns a descriptor of a tracefs in which this process may define uprobes. If none is mounted,
 * it makes one that has no place in any directory. Otherwise returns -1, and sets what is needed,
 * in words that follow "uprobes need".
 */
int tracefs_open(const char **need);

#endif
