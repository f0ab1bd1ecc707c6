#include "tools/attach/outcome.h"

#include <errno.h>

#include "tools/attach/refusals.h"

#define MAX_ERRNO 4095

static int error_of(const struct stub_report *report)
{
	return report->result < 0 && report->result >= -MAX_ERRNO ? (int)-report->result : EIO;
}

static enum attach_status explain_entry(const struct attach_request *request, int error,
					struct attach_result *result)
{
	switch (error) {
	case EBUSY:
		return refuse(
			request, result, ATTACH_FAILED,
			"is already traced through the runtime directory %s; end that tracing "
			"first, or set LTTCTF_RUNDIR to it",
			result->rundir ?: "of another lttctf");
	case EEXIST:
	case EPROTONOSUPPORT:
	case EPROTO:
		return refuse(
			request, result, ATTACH_UNSUPPORTED,
			"has the shim of another release, which cannot be reused or removed; use "
			"that release's lttctf, or restart the program");
	case EADDRINUSE:
		return refuse(
			request, result, ATTACH_FAILED,
			"has the functions of another --call traced; wait until that recording has ended");
	case EAGAIN:
		return refuse(request, result, ATTACH_FAILED,
			      "is being attached to by another lttctf; try again");
	case ESRCH:
		return refuse(request, result, ATTACH_FAILED,
			      "was not attached, since the session has ended");
	case ENOSPC:
	case ENOMEM:
		return refuse(
			request, result, ATTACH_FAILED,
			"cannot make its buffers: %s; make room in its /dev/shm, or raise its "
			"limits",
			strerror(error));
	case EINVAL:
	case E2BIG:
		return refuse(request, result, ATTACH_FAILED, "refused the shim's settings: %s",
			      strerror(error));
	default:
		return refuse(request, result, ATTACH_FAILED,
			      "cannot use the runtime directory: %s; " WORKS_FROM_OUTSIDE,
			      strerror(error));
	}
}

enum attach_status outcome_explain(const struct attach_request *request,
				   const struct stub_report *report, struct attach_result *result)
{
	if (report->step == STEP_MEMFD)
		return refuse(
			request, result, ATTACH_FAILED,
			"cannot read the shim, %s, and could not make a copy (%s); make that file "
			"readable to it",
			request->shim, strerror(error_of(report)));
	if (report->step != STEP_ENTRY)
		return refuse(request, result, ATTACH_FAILED,
			      "could not load the shim: %s; " WORKS_FROM_OUTSIDE, report->text);
	if (report->result == 0 || report->result == -EALREADY)
		return result->status = ATTACH_OK;
	return explain_entry(request, error_of(report), result);
}
