/* Writes decoded values again, at any position: the reverse of the decoder. */
#ifndef LTTCTF_CTF_WRITE_ENCODE_H
#define LTTCTF_CTF_WRITE_ENCODE_H

#include "tools/common/buffer.h"
#include "tools/ctf/model/value.h"

/* The buffer starts where the packet does. Its size is `at`, rounded up to bytes. */
struct ctf_encoder {
	struct buffer buffer;
	uint64_t at;
	bool packs_bit_fields; /* for CTF 2, which has no units for them */
};

/* Empties the buffer and continues at this byte, with zeros before it. */
void ctf_encoder_restart(struct ctf_encoder *encoder, size_t offset);

void ctf_encode_alignment(struct ctf_encoder *encoder, unsigned int align);
void ctf_encode_bytes(struct ctf_encoder *encoder, const void *bytes, size_t size);

/* Writes nothing for a value without a type. */
void ctf_encode(struct ctf_encoder *encoder, const struct ctf_value *value);

#endif
