#include "tools/probe/poll.h"

#include "tools/probe/clock.h"
#include "tools/probe/follow.h"
#include "tools/probe/perf.h"
#include "tools/probe/process-info.h"
#include "tools/probe/source.h"
#include "tools/probe/syscalls.h"

/* This is only for noticing that processes which no session wants have ended. */
#define IDLE_PAUSE_NS (5 * LTTCTF_NS_PER_SECOND)

uint64_t probe_poll(bool is_flush)
{
	bool is_any_wanted = false;
	uint64_t pause_ns;

	perf_catch_up();
	pause_ns = follow_poll(is_flush);
	FOR_EACH_SOURCE(source) {
		uint64_t wanted_ns = source->poll ? source->poll(is_flush) : UINT64_MAX;

		pause_ns = wanted_ns < pause_ns ? wanted_ns : pause_ns;
	}
	FOR_EACH_PROCESS(process) {
		is_any_wanted |= process->sessions != 0;
		if (is_flush)
			process_info_flush(process);
	}
	return is_any_wanted || syscalls_has_ebpf_attached() ? pause_ns : IDLE_PAUSE_NS;
}
