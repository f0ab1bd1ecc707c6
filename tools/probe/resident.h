/* resident:size: how much of each process's memory is in RAM or in swap, as /proc shows it. */
#ifndef LTTCTF_PROBE_RESIDENT_H
#define LTTCTF_PROBE_RESIDENT_H

#include "tools/probe/source.h"

extern const struct source resident_source;

#endif
