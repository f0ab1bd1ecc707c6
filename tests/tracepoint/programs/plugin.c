/* Built twice, so that one event has different fields in two modules. */
#include <lttctf/tracepoint.h>

void run(void);

void run(void)
{
#ifdef ODD
	TRACEPOINT_SPAN(t, plugin, (kind, "odd"));
#else
	TRACEPOINT_SPAN(t, plugin, LTTCTF_ENUM(kind, 0, (even, 0)));
#endif
}
