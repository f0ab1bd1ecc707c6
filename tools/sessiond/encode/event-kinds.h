/* The kinds of event in one trace: how each is declared in CTF, and how its records are encoded. */
#ifndef LTTCTF_SESSIOND_ENCODE_EVENT_KINDS_H
#define LTTCTF_SESSIOND_ENCODE_EVENT_KINDS_H

#include <stdio.h>

#include "liblttctf/shared/descriptor.h"
#include "tools/common/arena.h"
#include "tools/ctf/model/printer.h"
#include "tools/sessiond/source/buffer-file.h"

struct event_kind {
	uint32_t ctf_id;
	uint32_t record_size; /* without strings */
	uint32_t uses_until_hot; /* 0 once it has a compact id, or none is left for it */
	uint8_t field_count;
	bool is_plain_numbers;
	int8_t span_id_slot; /* or -1 */
	uint8_t field_bytes[LTTCTF_MAX_RECORDED_FIELDS + 1]; /* 0 unless it is a plain number */
	uint32_t whole_id; /* 0 until a bit-field overflows */
	struct lttctf_descriptor *descriptor;
	struct lttctf_event_layout *layout; /* kept apart, so that many kinds fit in the cache */
};

struct event_kinds {
	struct event_kind **by_id;
	size_t capacity;
	uint32_t compact_ids_used;
	uint32_t extended_ids_used;
	bool has_stacks; /* some kind has one */
	struct arena arena; /* holds the kinds */
	const struct ctf_printer *printer;
	FILE *metadata; /* each declaration is printed here */
};

/* Loads and declares a new kind. Returns NULL if its descriptor is not valid. */
struct event_kind *event_kinds_load(struct event_kinds *kinds, const struct buffer_file *file,
				    uint32_t id);

/* Declares the kind once more, with a compact id, if one is left. */
void event_kinds_promote(struct event_kinds *kinds, struct event_kind *kind);

/* Returns the id of the class with whole integers for bit-fields, and declares it if it is new. */
uint32_t event_kinds_whole_id(struct event_kinds *kinds, struct event_kind *kind);

void event_kinds_free(struct event_kinds *kinds);

static inline struct event_kind *event_kinds_find(const struct event_kinds *kinds, uint32_t id)
{
	return id < kinds->capacity ? kinds->by_id[id] : NULL;
}

#endif
