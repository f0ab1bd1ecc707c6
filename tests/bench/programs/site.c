/* Never run: its functions are measured. */
#include <stdint.h>

#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/bench/programs/lttng-provider.h"
#define TRACEPOINT lttng_ust_tracepoint
#else
#include <lttctf/tracepoint.h>
#endif

void with_site(uint32_t narrow, uint64_t wide);
void without_site(void);

void with_site(uint32_t narrow, uint64_t wide)
{
	TRACEPOINT(bench, event, narrow, wide);
}

void without_site(void)
{
}

int main(void)
{
	return 0;
}
