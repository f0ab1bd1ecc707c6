/* Moves a buffer file's journal into the `process_info` stream of each of its traces. */
#ifndef LTTCTF_SESSIOND_DRAIN_JOURNAL_H
#define LTTCTF_SESSIOND_DRAIN_JOURNAL_H

#include "tools/sessiond/drain/drain.h"

/* With `is_last` it skips the entries that their writers never finished. */
void journal_collect(struct trace_map *traces, struct drain_scratch *scratch, bool is_last);

/* Only stores the stacks that were passed over and that events have used since. */
void journal_store_due_stacks(struct trace_map *traces, struct drain_scratch *scratch);

#endif
