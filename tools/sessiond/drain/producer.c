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

static uint64_t events_of(const struct writer *writer)
{
	uint64_t events = 0;

	FOR_EACH_DRAIN_OF(drain, writer)
		events += drain->reader.shared->events;
	return events;
}

static uint64_t discarded_by(const struct writer *writer)
{
	uint64_t discarded = 0;

	FOR_EACH_DRAIN_OF(drain, writer)
		discarded += drain->reader.shared->discarded;
	return discarded;
}

static bool has_exited(const struct writer *writer)
{
	FOR_EACH_DRAIN_OF(drain, writer) {
		if (drain->reader.shared->has_exited)
			return true;
	}
	return false;
}

void writers_sample_rates(struct writer *writers)
{
	uint64_t now = lttctf_monotonic_ns();

	FOR_EACH_WRITER(writer, writers) {
		struct rate_sample sample = { .ns = now };

		if (writer->is_sampled && now - writer->newer.ns < RATE_WINDOW_NS)
			continue;
		sample.events = events_of(writer);
		writer->older = writer->is_sampled ? writer->newer : sample;
		writer->newer = sample;
		writer->is_sampled = true;
	}
}

void writers_clear_counts(struct writer *writers)
{
	FOR_EACH_WRITER(writer, writers) {
		writer->events_before_clear = events_of(writer);
		writer->lost_before_clear = discarded_by(writer);
	}
}

/* The daemon's count has the losses of every cause, but comes later than the writer's. */
static uint64_t lost_by(const struct writer *writer)
{
	const struct trace_map *traces = writer->traces;
	uint64_t lost = discarded_by(writer) - writer->lost_before_clear;

	FOR_EACH_MEMBER(member, traces) {
		if (member->process.pid == writer->pid && member->counts.lost > lost)
			lost = member->counts.lost;
	}
	return lost +
	       (writer->pid == traces->file->header.pid ? trace_map_ringless_events(traces) : 0);
}

struct writer_status writer_status(const struct writer *writer)
{
	uint64_t events = events_of(writer);
	uint64_t elapsed_ns = lttctf_monotonic_ns() - writer->older.ns + 1;
	struct writer_status status = {
		.pid = writer->pid,
		.has_ended = writer->is_judged || has_exited(writer),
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

	return signal_number < 0 && (!writer->drains || has_exited(writer)) ? 0 : signal_number;
}

void writer_close_case(struct writer *writer)
{
	FOR_EACH_DRAIN_OF(drain, writer)
		drain->reader.shared->has_exited = 1;
	writer->is_judged = true;
	fd_close(&writer->fate.pidfd);
}
