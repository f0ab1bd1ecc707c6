/*
 * Carries what the conditions decided at a request's beginning to its stages and its end, which
 * have only the key. Requests whose rules have no conditions never come here.
 */
#ifndef LTTCTF_EMIT_OPEN_REQUESTS_H
#define LTTCTF_EMIT_OPEN_REQUESTS_H

#include "liblttctf/emit/conditions-check.h"

/* If there is no room, another request is forgotten, and its end is counted as lost. */
void lttctf_open_requests_add(const struct lttctf_site *begin, uint64_t key,
			      const struct lttctf_span_start *span_start);

/* Removes the request that this half belongs to. Returns { 0 } if there is none. */
struct lttctf_span_start lttctf_open_requests_take(const struct lttctf_site *half, uint64_t key);

/* The sessions whose conditions chose an open request with this key, of any name. */
uint32_t lttctf_open_requests_sessions(uint64_t key);

#endif
