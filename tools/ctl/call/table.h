/* Tells the processes that this one starts which functions to trace. */
#ifndef LTTCTF_CTL_CALL_TABLE_H
#define LTTCTF_CTL_CALL_TABLE_H

#include "tools/ctl/call/prototype.h"

/* Does nothing for an empty list. A failure has been explained to the user. */
bool call_table_publish(const struct prototype_list *list, const char *rundir);

#endif
