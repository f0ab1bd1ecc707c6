#include "tools/sessiond/drain/producer.h"

#define RATE_WINDOW_NS LTTCTF_NS_PER_SECOND

#define FOR_EACH_DRAIN_OF(drain, producer) \
	for (struct drain *drain = (producer)->drains; drain; drain = drain->next_of_producer)

struct producer *producer_get(struct producer **producers, const struct trace_map *traces,
			      int32_t pid)
{
	struct producer *producer = *producers;

	while (producer && (producer->pid != pid || producer->exit_is_handled))
		producer = producer->next;
	if (producer)
		return producer;
	producer = xcalloc(1, sizeof(*producer));
	*producer = (struct producer){ *producers, traces, .pid = pid, .child_watch.pidfd = -1 };
	producer->first_seen_ns = producer->older.ns = producer->newer.ns = lttctf_monotonic_ns();
	producer->exit_watch = traces->own_watch;
	if (pid != traces->file->header.pid) {
		producer->child_watch = exit_watch_start(pid, -1);
		producer->exit_watch = &producer->child_watch;
	}
	if (!producer->exit_watch->is_checked)
		exit_watch_update(producer->exit_watch, traces->file,
				  buffer_file_has_no_writer(traces->file));
	*producers = producer;
	return producer;
}

void producers_free(struct producer *producers)
{
	while (producers) {
		struct producer *producer = producers;

		producers = producer->next;
		fd_close(&producer->child_watch.pidfd);
		free(producer);
	}
}

void producer_read_title(struct producer *producer)
{
	const struct exit_watch *watch = producer->exit_watch;
	char title[PROCESS_TITLE_SIZE];

	producer->title_read_ns = lttctf_monotonic_ns();
	/* Only a pidfd shows that the pid is this process's. Facts are never encrypted. */
	if (watch->pidfd >= 0 && !producer->traces->session->options.packets.encryption &&
	    process_title(watch->pid, title))
		memcpy(producer->title, title, sizeof(title));
}

void producers_watch_exits(struct producer *producers, bool has_no_writer)
{
	uint64_t now = lttctf_monotonic_ns();

	FOR_EACH_PRODUCER(producer, producers) {
		exit_watch_update(producer->exit_watch, producer->traces->file, has_no_writer);
		if (now + producer->first_seen_ns >= 2 * producer->title_read_ns)
			producer_read_title(producer);
	}
}

struct ring_sums {
	uint64_t events;
	uint64_t discarded;
	bool has_exited;
};

static struct ring_sums sum_rings(const struct producer *producer)
{
	struct ring_sums sums = { 0 };

	FOR_EACH_DRAIN_OF(drain, producer) {
		sums.events += drain->reader.shared->events;
		sums.discarded += drain->reader.shared->discarded;
		sums.has_exited |= drain->reader.shared->has_exited != 0;
	}
	return sums;
}

void producers_sample_rates(struct producer *producers)
{
	uint64_t now = lttctf_monotonic_ns();

	FOR_EACH_PRODUCER(producer, producers) {
		struct rate_sample sample = { .ns = now };

		if (producer->is_sampled && now - producer->newer.ns < RATE_WINDOW_NS)
			continue;
		sample.events = sum_rings(producer).events;
		producer->older = producer->is_sampled ? producer->newer : sample;
		producer->newer = sample;
		producer->is_sampled = true;
	}
}

void producers_clear_counts(struct producer *producers)
{
	FOR_EACH_PRODUCER(producer, producers) {
		producer->events_before_clear = sum_rings(producer).events;
		producer->lost_before_clear = sum_rings(producer).discarded;
	}
}

/* The daemon's count covers every cause of loss, but lags behind the rings' counts. */
static uint64_t lost_by(const struct producer *producer)
{
	const struct trace_map *traces = producer->traces;
	uint64_t lost = sum_rings(producer).discarded - producer->lost_before_clear;

	FOR_EACH_IMAGE(image, traces) {
		if (image->process.pid == producer->pid && image->counts.lost > lost)
			lost = image->counts.lost;
	}
	if (producer->pid == traces->file->header.pid)
		lost += trace_map_lost_without_ring(traces);
	return lost;
}

bool producer_was_left(const struct producer *producer)
{
	return (producer->traces->file->header.flags & LTTCTF_BUFFER_FROM_OUTSIDE) &&
	       !producer->exit_watch->has_ended && sum_rings(producer).has_exited;
}

struct process_status producer_status(const struct producer *producer)
{
	uint64_t events = sum_rings(producer).events;
	uint64_t elapsed_ns = lttctf_monotonic_ns() - producer->older.ns + 1;
	struct process_status status = {
		.pid = producer->pid,
		.has_ended = producer->exit_is_handled || sum_rings(producer).has_exited,
		.events = events - producer->events_before_clear,
		.lost = lost_by(producer),
		.events_per_second = (unsigned __int128)(events - producer->older.events) *
				     LTTCTF_NS_PER_SECOND / elapsed_ns,
	};

	memcpy(status.program, producer->traces->file->header.program, sizeof(status.program));
	FOR_EACH_DRAIN_OF(drain, producer) {
		unsigned int percent = ring_reader_percent_used(&drain->reader);

		status.buffers++;
		if (percent > status.buffer_percent)
			status.buffer_percent = percent;
	}
	return status;
}

int producer_crash_signal(const struct producer *producer)
{
	int signal_number = exit_watch_signal(producer->exit_watch);

	if (signal_number < 0 && (!producer->drains || sum_rings(producer).has_exited))
		return 0;
	return signal_number;
}

void producer_mark_exit_handled(struct producer *producer)
{
	FOR_EACH_DRAIN_OF(drain, producer)
		drain->reader.shared->has_exited = 1;
	producer->exit_is_handled = true;
}
