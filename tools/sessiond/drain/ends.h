/* Writes down whether each process of a buffer file still runs, or when and how it ended. */
#ifndef LTTCTF_SESSIOND_DRAIN_ENDS_H
#define LTTCTF_SESSIOND_DRAIN_ENDS_H

#include "tools/sessiond/drain/producer.h"

/* A process whose traces are all finished has its end among the facts of the folder. */
enum ends_wanted { ENDS_OF_OPEN_TRACES, ENDS_OF_ALL };

/* An open trace stores the line with its next facts. */
void ends_store(struct trace_map *traces, struct producer *producers, enum ends_wanted wanted);

#endif
