/* The figures as of their last update, for programs to read. */
#ifndef LTTCTF_LIVE_WRITERS_H
#define LTTCTF_LIVE_WRITERS_H

#include "tools/live/figures.h"

/* One object on one line. `is_last` says that no other will follow. */
void figures_add_json(struct buffer *out, const struct figures *figures, bool is_last);

/* In version 0.0.4 of Prometheus's text format. */
void figures_add_prometheus(struct buffer *out, const struct figures *figures);

#endif
