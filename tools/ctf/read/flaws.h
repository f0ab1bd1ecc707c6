/*
 * Finds what is wrong with a set of traces though every file in it may be valid: a chunk, a trace
 * or a stream that is not there, and events that are there twice.
 */
#ifndef LTTCTF_CTF_READ_FLAWS_H
#define LTTCTF_CTF_READ_FLAWS_H

#include "tools/ctf/read/facts.h"

enum ctf_flaw_kind { CTF_MISSING_CHUNK, CTF_MISSING_TRACE, CTF_MISSING_STREAM, CTF_REPEATED };

struct ctf_flaw {
	enum ctf_flaw_kind kind;
	const char *message;
};

/* Starts as { 0 }. */
struct ctf_flaws {
	struct ctf_flaw *items;
	size_t count;
	uint64_t repeated_events; /* how many fewer there would be if each were there once */
	struct dictionary messages;
};

void ctf_flaws_find(struct ctf_flaws *flaws, const struct ctf_trace_set *set,
		    const struct ctf_facts *facts);

/* Takes a message to free. One that is there already is dropped. */
void ctf_flaws_add(struct ctf_flaws *flaws, enum ctf_flaw_kind kind, char *message);

/* chunk, trace, stream or repeated */
const char *ctf_flaw_kind_name(enum ctf_flaw_kind kind);

static inline void ctf_flaws_free(struct ctf_flaws *flaws)
{
	dictionary_free(&flaws->messages);
}

#endif
