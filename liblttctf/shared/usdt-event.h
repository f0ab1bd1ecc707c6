/* Makes events of USDT probes, in the same way for the shim, for the probe and for `list`. */
#ifndef LTTCTF_SHARED_USDT_EVENT_H
#define LTTCTF_SHARED_USDT_EVENT_H

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/usdt-file.h"

union lttctf_usdt_descriptor {
	struct lttctf_descriptor head;
	char bytes[sizeof(struct lttctf_descriptor) + 2 * LTTCTF_USDT_MAX_NAME + 8 +
		   LTTCTF_USDT_MAX_ARGUMENTS * sizeof("-arg31")];
	uint64_t alignment;
};

/* Whether one of these sessions has a rule that may choose some probe. */
bool lttctf_usdt_is_wanted(const struct lttctf_control *control, uint32_t sessions);

/* Applies those sessions' rules to one file's sites. Two halves make a span if both are chosen. */
void lttctf_usdt_choose(const struct lttctf_control *control, uint32_t sessions,
			struct lttctf_usdt_site *sites, size_t count);

/* The same for both halves of a span, and never 0. */
uint64_t lttctf_usdt_span_key(const struct lttctf_usdt_site *site);

/* It has a field for each argument whose place is known. `arguments` may be NULL. */
void lttctf_usdt_describe(const struct lttctf_usdt_site *site,
			  const struct lttctf_usdt_arguments *arguments,
			  union lttctf_usdt_descriptor *descriptor);

/* Leaves only the arguments that have such a field. Returns a bit for each that is a string. */
uint32_t lttctf_usdt_keep_fields(const struct lttctf_usdt_site *site,
				 struct lttctf_usdt_arguments *arguments);

#endif
