/* --function and usdt: for running processes, whose code must not be rewritten from within. */
#ifndef LTTCTF_PROBE_UPROBES_H
#define LTTCTF_PROBE_UPROBES_H

#include "tools/probe/source.h"

extern const struct source uprobes_source;

#endif
