/* The metadata of a trace that is being written. Equal classes get the same id. */
#ifndef LTTCTF_CONVERT_DECLARATIONS_H
#define LTTCTF_CONVERT_DECLARATIONS_H

#include "tools/common/buffer.h"
#include "tools/common/dictionary.h"
#include "tools/ctf/model/types.h"

/* Starts as { 0 }, but for the first two. */
struct declarations {
	uint8_t uuid[CTF_UUID_SIZE];
	bool is_ctf2;
	struct buffer text;
	struct dictionary ids; /* by the text of a block, printed with an id of 0 */
	uint32_t *event_counts; /* by the stream's id */
	size_t stream_count;
	size_t capacity;
	bool is_too_large; /* then ids are 0, and storing fails */
};

/* These ignore the id in the class, and return the one that it has here. */
uint32_t declarations_add_stream(struct declarations *declarations, struct ctf_stream_class class);
uint32_t declarations_add_event(struct declarations *declarations, struct ctf_event_class class);

/* Writes `metadata`. Returns NULL, or a message for the caller to free. */
char *declarations_store(const struct declarations *declarations, int directory,
			 const struct ctf_env_entry *env, size_t env_count, bool is_packetized);

void declarations_free(struct declarations *declarations);

#endif
