/* Puts what the stub reported into words. */
#ifndef LTTCTF_ATTACH_OUTCOME_H
#define LTTCTF_ATTACH_OUTCOME_H

#include "tools/attach/request.h"
#include "tools/attach/payload.h"

enum attach_status outcome_explain(const struct attach_request *request,
				   const struct stub_report *report, struct attach_result *result);

#endif
