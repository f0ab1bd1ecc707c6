/* @syscalls inside the process: rewrites each module, and tells the user what stays unseen. */
#ifndef LTTCTF_PRELOAD_SYSCALLS_REWRITE_H
#define LTTCTF_PRELOAD_SYSCALLS_REWRITE_H

#include "preload/patch/patcher.h"

/* It must be the first patcher, since cached sites take no account of other jumps. */
extern const struct patcher syscalls_patcher;

#endif
