/*
 * Acts as its own daemon, changing the sessions in the middle of spans. Prints how many events
 * the rings of the first two sessions hold after each span.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <lttctf/tracepoint.h>

#include "liblttctf/process/thread-list.h"

struct session {
	uint64_t id;
	const char *glob;
};

static struct lttctf_control *control;

static void add_session(struct lttctf_bank *bank, int index, struct session session)
{
	struct lttctf_rule rule = { .session = index, .action = LTTCTF_RULE_INCLUDE };

	bank->sessions[index] = (struct lttctf_session_settings){
		.id = session.id,
		.sub_buffer_size = 4096,
		.sub_buffer_count = 2,
		.clock = LTTCTF_CLOCK_CYCLES,
	};
	if (!session.glob)
		return;
	rule.glob_length = strlen(session.glob);
	rule.size = sizeof(rule) + rule.glob_length;
	memcpy(mempcpy(bank->rules + bank->rule_bytes, &rule, sizeof(rule)), session.glob,
	       rule.glob_length);
	bank->rule_bytes += rule.size;
}

static void publish(uint64_t first_id, const char *first, uint64_t second_id, const char *second)
{
	uint64_t generation = control->header.generation + LTTCTF_GENERATION_STEP;
	struct lttctf_bank *bank = &control->banks[lttctf_bank_index(generation)];

	bank->rule_bytes = 0;
	add_session(bank, 0, (struct session){ first_id, first });
	add_session(bank, 1, (struct session){ second_id, second });
	control->header.generation = generation;
}

static int events_of(int index, uint64_t id)
{
	const struct lttctf_thread_ring *ring = &lttctf_this_thread->rings[index][0];

	return ring->session_id == id ? (int)ring->writer.shared->events : 0;
}

static void report(const char *what, uint64_t first_id, uint64_t second_id)
{
	printf("%s: %d %d\n", what, events_of(0, first_id), events_of(1, second_id));
}

int main(void)
{
	int fd = openat(open(getenv("LTTCTF_RUNDIR") ?: "", O_RDONLY), LTTCTF_CONTROL_NAME, O_RDWR);

	control = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	publish(1, "t:*", 2, NULL);
	{
		TRACEPOINT_SPAN(t, span);
		publish(1, "t:*", 2, "t:*");
	}
	report("joined", 1, 2);

	publish(3, "t:*", 4, "t:span");
	{
		TRACEPOINT_SPAN(t, span);
		publish(3, NULL, 4, NULL);
	}
	report("disabled", 3, 4);

	publish(5, "t:*", 6, "t:*");
	{
		TRACEPOINT_SPAN(t, span);
		publish(7, "t:*", 6, "t:*");
	}
	report("replaced", 7, 6);

	publish(8, "t:span_begin", 9, "t:span_end");
	{
		TRACEPOINT_SPAN(t, span);
	}
	report("halves", 8, 9);
	return 0;
}
