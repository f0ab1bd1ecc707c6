/* Tells the user which of the functions left nothing in the trace, and why. */
#ifndef LTTCTF_CTL_CALL_WARNINGS_H
#define LTTCTF_CTL_CALL_WARNINGS_H

#include "tools/ctl/call/prototype.h"

/* For the list that was published there. */
void call_warn_unrecorded(const struct prototype_list *list, const char *rundir);

#endif
