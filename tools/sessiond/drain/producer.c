#include "tools/sessiond/drain/producer.h"

#define RATE_WINDOW_NS LTTCTF_NS_PER_SECOND

#define FOR_EACH_DRAIN_OF(drain, writer) \
	for (struct drain *drain = (writer)->drains; drain; drain = drain->next_of_writer)

struct writer *writer_of(struct writer **writers, const struct trace_map *traces, int32_t pid)
{
	struct writer *writer = *writers;

	while (writer && (writer->pid != pid || writer->is_judged))
		writer = writer->next;
	if (writer)
		return writer;
	writer = xcalloc(1, sizeof(*writer));
	*writer = (struct writer){ *writers, traces, .pid = pid, .fate.pidfd = -1 };
	writer->older.ns = writer->newer.ns = lttctf_monotonic_ns();
	if (traces->session->options.flight)
		fate_watch(&writer->fate, pid, traces->file->name);
	*writers = writer;
	return writer;
}

void writers_free(struct writer *writers)
{
	while (writers) {
		struct writer *writer = writers;

		writers = writer->next;
		fd_close(&writer->fate.pidfd);
		free(writer);
	}
}

struct ring_sums {
	uint64_t events;
	uint64_t discarded;
	bool has_exited;
};

static struct ring_sums sum_rings(const struct writer *writer)
{
	struct ring_sums sums = { 0 };

	FOR_EACH_DRAIN_OF(drain, writer) {
		sums.events += drain->reader.shared->events;
		sums.discarded += drain->reader.shared->discarded;
		sums.has_exited |= drain->reader.shared->has_exited != 0;
	}
	return sums;
}

void writers_sample_rates(struct writer *writers)
{
	uint64_t now = lttctf_monotonic_ns();

	FOR_EACH_WRITER(writer, writers) {
		struct rate_sample sample = { .ns = now };

		if (writer->is_sampled && now - writer->newer.ns < RATE_WINDOW_NS)
			continue;
		sample.events = sum_rings(writer).events;
		writer->older = writer->is_sampled ? writer->newer : sample;
		writer->newer = sample;
		writer->is_sampled = true;
	}
}

void writers_clear_counts(struct writer *writers)
{
	FOR_EACH_WRITER(writer, writers) {
		writer->events_before_clear = sum_rings(writer).events;
		writer->lost_before_clear = sum_rings(writer).discarded;
	}
}

/* The daemon's count has the losses of every cause, but comes later than the writer's. */
static uint64_t lost_by(const struct writer *writer)
{
	const struct trace_map *traces = writer->traces;
	uint64_t lost = sum_rings(writer).discarded - writer->lost_before_clear;

	FOR_EACH_MEMBER(member, traces) {
		if (member->process.pid == writer->pid && member->counts.lost > lost)
			lost = member->counts.lost;
	}
	return lost +
	       (writer->pid == traces->file->header.pid ? trace_map_ringless_events(traces) : 0);
}

struct writer_status writer_status(const struct writer *writer)
{
	uint64_t events = sum_rings(writer).events;
	uint64_t elapsed_ns = lttctf_monotonic_ns() - writer->older.ns + 1;
	struct writer_status status = {
		.pid = writer->pid,
		.has_ended = writer->is_judged || sum_rings(writer).has_exited,
		.events = events - writer->events_before_clear,
		.lost = lost_by(writer),
		.events_per_second = (unsigned __int128)(events - writer->older.events) *
				     LTTCTF_NS_PER_SECOND / elapsed_ns,
	};

	memcpy(status.program, writer->traces->file->header.program, sizeof(status.program));
	FOR_EACH_DRAIN_OF(drain, writer) {
		unsigned int percent = ring_reader_percent_used(&drain->reader);

		status.buffers++;
		if (percent > status.buffer_percent)
			status.buffer_percent = percent;
	}
	return status;
}

int writer_crash_signal(struct writer *writer)
{
	int signal_number = fate_signal(&writer->fate);

	return signal_number < 0 && (!writer->drains || sum_rings(writer).has_exited) ?
		       0 :
		       signal_number;
}

void writer_close_case(struct writer *writer)
{
	FOR_EACH_DRAIN_OF(drain, writer)
		drain->reader.shared->has_exited = 1;
	writer->is_judged = true;
	fd_close(&writer->fate.pidfd);
}
