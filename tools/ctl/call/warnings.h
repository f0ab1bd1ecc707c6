/* Tells the user which of the functions left nothing in the trace, and why. */
#ifndef LTTCTF_CTL_CALL_WARNINGS_H
#define LTTCTF_CTL_CALL_WARNINGS_H

#include "tools/ctl/call/prototype.h"

/* `list` is what call_table_publish() wrote to `rundir`. */
void call_warn_unrecorded(const struct prototype_list *list, const char *rundir);

#endif
