/* Finds the reasons not to attach to a process, without touching it. */
#ifndef LTTCTF_ATTACH_REFUSALS_H
#define LTTCTF_ATTACH_REFUSALS_H

#include "tools/attach/request.h"
#include "tools/attach/tracee.h"

/* The name of the child that does the attaching. */
#define ATTACHER_NAME "lttctf-attach"

#define WORKS_FROM_OUTSIDE "`lttctf report cpu -p` and `lttctf report threads -p` still work"

/* By a process's name. To trace one of lttctf's would be to record the recording. */
bool is_own_program(const char *name);

/* Fills in the result. Close the tracee afterwards, whatever the status. */
enum attach_status refusals_check(const struct attach_request *request, struct tracee *tracee,
				  struct attach_result *result);

/* Sets the status, and a message that starts with the process's name. Returns the status. */
enum attach_status refuse(const struct attach_request *request, struct attach_result *result,
			  enum attach_status status, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

#endif
