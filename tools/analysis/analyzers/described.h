/*
 * For io-calls.c: lttctf:file and lttctf:socket, which give the kernel's name for a descriptor. The
 * name by which the program opened it is kept where the two agree.
 */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_DESCRIBED_H
#define LTTCTF_ANALYSIS_ANALYZERS_DESCRIBED_H

#include "tools/analysis/analyzers/targets.h"

void described_handle_file(struct targets *targets, const struct event *event);
void described_handle_socket(struct targets *targets, const struct event *event);

#endif
