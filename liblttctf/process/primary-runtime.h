/*
 * A process may hold several copies of the runtime: the shim's, liblttctf.so, and static ones of
 * any age. If the shim is loaded, its copy is the primary one, and the others pass their sites to
 * it, so that the process has one trace. This is a hook: preload/primary-runtime.c fills it in.
 */
#ifndef LTTCTF_PROCESS_PRIMARY_RUNTIME_H
#define LTTCTF_PROCESS_PRIMARY_RUNTIME_H

#include <stddef.h>

#include <lttctf/abi.h>

/* Part of the ABI: add members only at the end. */
struct lttctf_primary_runtime {
	size_t size;
	int (*site_refresh)(struct lttctf_site *site);
	void (*emit)(struct lttctf_site *site, const uint64_t *slots);
	const void *identity;
	uint32_t (*span_begin)(struct lttctf_site *site, const uint64_t *slots,
			       struct lttctf_span *span, struct lttctf_site *end);
	void (*span_end)(const struct lttctf_span *span, const uint64_t *slots);
	int (*snapshot)(void);
};

extern const struct lttctf_primary_runtime lttctf_preloaded_host
	__attribute__((weak, visibility("default")));

/* Its address tells one copy of the runtime from another. */
extern const char lttctf_runtime_identity __attribute__((visibility("hidden")));

static inline const struct lttctf_primary_runtime *lttctf_other_primary(void)
{
	const struct lttctf_primary_runtime *primary = &lttctf_preloaded_host;

	return primary && primary->identity != &lttctf_runtime_identity ? primary : NULL;
}

#endif
