/* For io-calls.c: the calls that move bytes. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_TRANSFERS_H
#define LTTCTF_ANALYSIS_ANALYZERS_TRANSFERS_H

#include "tools/analysis/analyzers/targets.h"

void transfer_handle_call(struct targets *targets, const struct event *event,
			  struct description *description, bool is_write);
void transfer_handle_copy(struct targets *targets, const struct event *event,
			  struct description *from, struct description *to);

/* One message of a sendmmsg() or recvmmsg(), before that call's end. */
void transfer_handle_message(struct targets *targets, const struct event *event, bool is_write);

#endif
