/* Takes BURSTS SPANS MICROSECONDS. Emits so many spans in each period, and prints how late it was.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <lttctf/tracepoint.h>

#include "liblttctf/shared/clock.h"

int main(int argc, char **argv)
{
	uint64_t due_ns = lttctf_monotonic_ns();

	if (argc != 4)
		errx(2, "the arguments are BURSTS SPANS MICROSECONDS");
	for (uint64_t bursts = strtoull(argv[1], NULL, 10); bursts; bursts--) {
		for (uint64_t turn = strtoull(argv[2], NULL, 10); turn; turn--) {
			TRACEPOINT_SPAN(bench, span, (narrow, (uint32_t)turn), (wide, turn));
		}
		due_ns += strtoull(argv[3], NULL, 10) * 1000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
				&(struct timespec){ (time_t)(due_ns / LTTCTF_NS_PER_SECOND),
						    (long)(due_ns % LTTCTF_NS_PER_SECOND) },
				NULL);
	}
	printf("late_ms %ju\n", (uintmax_t)((lttctf_monotonic_ns() - due_ns) / LTTCTF_NS_PER_MS));
	return 0;
}
