/* Finds allocators that were linked statically, whose calls pass no hook of the shim. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_BUILT_IN_ALLOCATORS_H
#define LTTCTF_ANALYSIS_ANALYZERS_BUILT_IN_ALLOCATORS_H

#include "tools/analysis/pass/analyzer.h"

/* Adds a notice for each module of the trace that has one, as far as its file is at hand. */
void built_in_allocators_notice(struct analysis *analysis);

#endif
