/* What the stored traces in format-1-additions hold: requests, a counter, and a lost block. */
#include <stdlib.h>

#include <lttctf/tracepoint.h>

static void *volatile kept;

int main(void)
{
	for (int id = 1; id <= 3; id++) {
		TRACEPOINT_BEGIN(sample, request, id);
		TRACEPOINT_COUNTER(sample, waiting, id);
	}
	for (int id = 1; id <= 3; id++)
		TRACEPOINT_END(sample, request, id);
	for (int i = 0; i < 100; i++)
		free(kept = malloc(256));
	kept = malloc(5000);
	kept = malloc(6000);
	return 0;
}
