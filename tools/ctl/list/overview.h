/* `lttctf list` with no argument: the sessions, and the processes that they can trace. */
#ifndef LTTCTF_CTL_LIST_OVERVIEW_H
#define LTTCTF_CTL_LIST_OVERVIEW_H

#include <stdbool.h>

/* Returns the exit status. */
int overview_show(bool wants_json);

#endif
