/*
 * A stop ends a blocking write that has sent a part, and the program would get a short count. So
 * the stub makes a second call for the rest, and returns the sum.
 */
#ifndef LTTCTF_ATTACH_TRANSFER_H
#define LTTCTF_ATTACH_TRANSFER_H

#include <sys/user.h>

#include "tools/attach/tracee.h"
#include "tools/attach/tasks.h"

/* Whether the call goes on until all its data is done, and is one that the stub can finish. */
bool transfer_is_whole(int32_t tid, const struct system_call *call);

/* If the call that the stopped thread has made was cut short, sets `resume` to finish it. */
void transfer_rest(const struct tracee *tracee, struct range place, int32_t tid,
		   const struct system_call *call, struct user_regs_struct *resume);

/* The type of the file in the call's first argument, as in st_mode; or 0. */
unsigned int transfer_file_type(int32_t tid, const struct system_call *call);

#endif
