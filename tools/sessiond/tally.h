/* What a session has stored and lost, and the words that tell the user. */
#ifndef LTTCTF_SESSIOND_TALLY_H
#define LTTCTF_SESSIOND_TALLY_H

#include <stdbool.h>

#include "liblttctf/layout.h"

/* Causes that only the daemon knows of, beside those of enum lttctf_loss_cause. */
enum {
	LOSS_WRITER_CAUSES = 0xffff,
	LOSS_NO_RING = 1 << 16,
	LOSS_DAMAGE = 1 << 17,
	LOSS_STORAGE = 1 << 18,
};

/* A count beyond this is damage: at a billion events a second it would take days. */
#define MOST_PLAUSIBLE_LOSSES (UINT64_C(1) << 48)

struct counts {
	uint64_t events;
	uint64_t lost;
	uint64_t overwritten;
	uint64_t bytes;
	uint32_t causes;
};

#define MOST_NOTICES 8

struct tally {
	struct counts total;
	uint64_t processes;
	int storage_error; /* the first errno value that writing the trace gave */
	/* The worst come first. */
	struct notice {
		uint64_t weight;
		char *text;
	} notices[MOST_NOTICES];
	uint64_t notices_left_out;
};

void tally_add_process(struct tally *tally, const char *program, int pid,
		       const struct counts *counts);

/* Takes over the text. Only the heaviest notices are kept, each once. */
void tally_add_notice(struct tally *tally, uint64_t weight, char *text);

void tally_free(struct tally *tally);

#endif
