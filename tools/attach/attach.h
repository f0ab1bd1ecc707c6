/*
 * Makes a running process load the shim and call its entry. One thread pauses once, and resumes by
 * itself even if the caller is killed. doc/internals/attach.md describes the steps.
 */
#ifndef LTTCTF_ATTACH_ATTACH_H
#define LTTCTF_ATTACH_ATTACH_H

#include "tools/attach/request.h"

/*
 * Both fill in `result`, return its status and print nothing. attach_check() only reads /proc.
 * attach_process() makes the same checks first, and returns when the entry has returned.
 */
enum attach_status attach_check(const struct attach_request *request, struct attach_result *result);
enum attach_status attach_process(const struct attach_request *request,
				  struct attach_result *result);

void attach_result_free(struct attach_result *result);

#endif
