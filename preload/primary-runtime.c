/* Makes the shim's copy of the runtime the primary one, to which other copies pass their sites. */
#include <lttctf/lttctf.h>

#include "liblttctf/process/primary-runtime.h"

const struct lttctf_primary_runtime lttctf_preloaded_host = {
	.size = sizeof(struct lttctf_primary_runtime),
	.site_refresh = lttctf_site_refresh,
	.emit = lttctf_emit,
	.identity = &lttctf_runtime_identity,
	.span_begin = lttctf_span_begin,
	.span_end = lttctf_span_end,
	.snapshot = lttctf_snapshot,
};

/* Without this, a program built with gcc's AddressSanitizer refuses to start behind any preload. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
