#include "tools/sessiond/store/totals.h"

#include <errno.h>
#include <string.h>

#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/common/units.h"

static const struct {
	uint32_t cause;
	const char *advice;
} advice[] = {
	{ LTTCTF_LOSS_FULL, "raise --buffer-size or use --on-full wait" },
	{ LTTCTF_LOSS_STALLED,
	  "the daemon made no room in time, so raise --buffer-size or write to a faster disk" },
	{ LTTCTF_LOSS_OVERSIZED,
	  "an event must fit in 128 KiB and in an eighth of --buffer-size, so shorten its strings" },
	{ LTTCTF_LOSS_NO_MEMORY,
	  "the runtime directory was full, so enlarge /dev/shm or lower --buffer-size" },
	{ LTTCTF_LOSS_IN_KERNEL,
	  "lttctf-probe did not keep up with the kernel, so lower --frequency or raise ulimit -l" },
	{ LTTCTF_LOSS_THROTTLED, "the kernel held samples back, so lower --frequency or raise "
				 "kernel.perf_event_max_sample_rate" },
	{ LTTCTF_LOSS_IN_EBPF, "lttctf-probe did not keep up with the system calls, so raise "
			       "--buffer-size or choose fewer of them" },
	{ LOSS_NO_RING, "a thread could get no buffer, so lower --buffer-size, or raise "
			"ulimit -v, ulimit -f or the size of /dev/shm" },
	{ LOSS_DAMAGE,
	  "something overwrote its buffers, so look for a stray write in the program" },
	{ LOSS_STORAGE, "the trace could not be written" },
	{ LOSS_PIPE, "the reader of the stream had gone, or was too slow" },
};

static char *describe_loss(const char *program, int pid, const struct loss_counts *counts)
{
	char *text = NULL;
	size_t size;
	FILE *out = must_have(open_memstream(&text, &size));

	if (counts->lost)
		fprintf(out, "%s %s lost", format_count(counts->lost).text,
			plural(counts->lost, "event was", "events were"));
	else
		fputs("events may have been lost", out);
	fprintf(out, " in %s (pid %d)", program, pid);
	for (size_t i = 0; i < ARRAY_SIZE(advice); i++) {
		if (counts->causes & advice[i].cause)
			fprintf(out, "; %s", advice[i].advice);
	}
	fclose(out);
	return must_have(text);
}

void totals_count_process(struct totals *totals, struct recent_images *images, int32_t pid,
			  uint64_t flags)
{
	struct recent_image *recent = &images->items[(uint32_t)pid % RECENT_IMAGES];
	bool is_forked = flags & LTTCTF_BUFFER_FORKED;
	bool is_secondary = flags & (LTTCTF_BUFFER_FROM_OUTSIDE | LTTCTF_BUFFER_ATTACHED);
	bool is_known = pid && recent->pid == pid;

	if (is_known && is_secondary)
		return;
	if (is_known && !recent->is_only_secondary && !recent->is_paired &&
	    recent->is_forked != is_forked) {
		recent->is_paired = true;
		return;
	}
	totals->processes += !(is_known && recent->is_only_secondary);
	*recent = (struct recent_image){ pid, is_forked, .is_only_secondary = is_secondary };
}

void summary_add_losses(struct summary *summary, const char *program, int pid,
			const struct loss_counts *counts)
{
	if (counts->lost || (counts->causes & LOSS_DAMAGE))
		summary_add_notice(summary, counts->lost, describe_loss(program, pid, counts));
	if (counts->overwritten && (counts->causes & LOSS_SHRUNK_RING))
		summary_add_notice(
			summary, 0,
			xformat("%s (pid %d) kept less history than --buffer-size allows, "
				"because the runtime directory was full; enlarge /dev/shm",
				program, pid));
}

void summary_add_notice(struct summary *summary, uint64_t priority, char *text)
{
	struct notice carried = { priority, text };

	for (size_t i = 0; i < MAX_NOTICES && summary->notices[i].text; i++) {
		if (strcmp(summary->notices[i].text, text) == 0) {
			free(text);
			return;
		}
	}
	for (size_t i = 0; i < MAX_NOTICES && carried.text; i++) {
		struct notice held = summary->notices[i];

		if (!held.text || held.priority < carried.priority) {
			summary->notices[i] = carried;
			carried = held;
		}
	}
	summary->notices_left_out += carried.text != NULL;
	free(carried.text);
}

void summary_report(const struct summary *summary, struct pairs *reply)
{
	uint64_t left_out = summary->notices_left_out;

	for (size_t i = 0; i < MAX_NOTICES && summary->notices[i].text; i++)
		pairs_add(reply, "notice", summary->notices[i].text);
	if (left_out)
		pairs_adopt(reply, "notice",
			    xformat("%s more %s like those left out", format_count(left_out).text,
				    plural(left_out, "message", "messages")));
	if (summary->storage_error)
		pairs_adopt(
			reply, "error",
			xformat("part of the trace could not be written: %s; %s",
				strerror(summary->storage_error),
				summary->storage_error == ENOENT ?
					"something removed its directory, so start afresh" :
					advice_for(summary->storage_error,
						   "make room, or choose another place with -o")));
}

void summary_free(struct summary *summary)
{
	for (size_t i = 0; i < MAX_NOTICES; i++)
		free(summary->notices[i].text);
	*summary = (struct summary){ .totals = summary->totals };
}

void totals_report(const struct totals *totals, struct pairs *reply)
{
	pairs_add_number(reply, "processes", totals->processes);
	pairs_add_number(reply, "events", totals->events);
	pairs_add_number(reply, "lost", totals->lost);
	pairs_add_number(reply, "overwritten", totals->overwritten);
	pairs_add_number(reply, "bytes", totals->bytes);
}

void totals_lose_unsent(struct totals *totals)
{
	totals->events -= totals->unsent < totals->events ? totals->unsent : totals->events;
	totals->lost += totals->unsent;
	totals->unsent = 0;
}
