/* Counts what a session has stored and lost, and keeps the notices that explain it to the user. */
#ifndef LTTCTF_SESSIOND_STORE_TOTALS_H
#define LTTCTF_SESSIOND_STORE_TOTALS_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"
#include "tools/common/pairs.h"

/* These causes of loss, which only the daemon knows, extend enum lttctf_loss_cause. */
enum {
	LOSS_WRITER_CAUSES = 0xffff,
	LOSS_NO_RING = 1 << 16,
	LOSS_DAMAGE = 1 << 17,
	LOSS_STORAGE = 1 << 18,
	LOSS_PIPE = 1 << 19,
	LOSS_SHRUNK_RING = 1 << 20, /* explains overwritten events, not lost ones */
};

/* A count beyond this is damage: at a billion events a second it would take days. */
#define MAX_PLAUSIBLE_LOSSES (UINT64_C(1) << 48)

/* The losses of one process. */
struct loss_counts {
	uint64_t lost;
	uint64_t overwritten;
	uint32_t causes;
};

struct totals {
	uint64_t processes;
	uint64_t events;
	uint64_t lost;
	uint64_t overwritten;
	uint64_t bytes;
	uint64_t unsent; /* events that count as stored, but are still queued for a pipe */
	uint64_t lost_not_in_trace; /* lost events that orphan_losses_store() has yet to store */
};

#define MAX_NOTICES 8
#define RECENT_IMAGES 1024

/* This is indexed by the low bits of the pid. */
struct recent_images {
	struct recent_image {
		int32_t pid;
		bool is_forked;
		bool is_paired; /* a runtime's next image is of another process */
		bool is_only_secondary;
	} items[RECENT_IMAGES];
};

/* What the user is told about a session or a snapshot. */
struct summary {
	struct totals *totals;
	int storage_error; /* the first errno value that writing the trace gave */
	/* They are sorted with the highest priority first. */
	struct notice {
		uint64_t priority;
		char *text;
	} notices[MAX_NOTICES];
	uint64_t notices_left_out;
	struct recent_images recent; /* a session has these in its saved state instead */
};

/*
 * A forked child and the program that it executes count as one process, whichever comes first, and
 * a secondary writer, which is the probe or a late shim, adds none. `flags` are those of a buffer
 * file.
 */
void totals_count_process(struct totals *totals, struct recent_images *images, int32_t pid,
			  uint64_t flags);

/* Adds a notice if the process has lost events, or had them overwritten too soon. */
void summary_add_losses(struct summary *summary, const char *program, int pid,
			const struct loss_counts *counts);

/* Takes ownership of the text. It drops repeats, and keeps those of the highest priority. */
void summary_add_notice(struct summary *summary, uint64_t priority, char *text);

/* Adds the notices to a reply, and an error if part of the trace could not be written. */
void summary_report(const struct summary *summary, struct pairs *reply);

/* Leaves it empty, except for its totals. */
void summary_free(struct summary *summary);

void totals_report(const struct totals *totals, struct pairs *reply);
void totals_lose_unsent(struct totals *totals);

#endif
