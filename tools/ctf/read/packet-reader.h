/* Reads and checks the header and context of a stream's packets (section 5), one at a time. */
#ifndef LTTCTF_CTF_READ_PACKET_READER_H
#define LTTCTF_CTF_READ_PACKET_READER_H

#include "tools/common/buffer.h"
#include "tools/ctf/read/decode.h"
#include "tools/ctf/read/trace-set.h"

struct ctf_packet_reader {
	const struct ctf_trace *trace;
	struct ctf_file file;
	uint64_t *registers;
	struct buffer head;
	struct ctf_pool pool;

	/* The rest describes the packet last read. */
	uint64_t offset;
	uint64_t size; /* as it claims, which may be more than the file has left */
	uint64_t head_bits;
	uint64_t content_bits;
	uint64_t instance_id;
	const struct ctf_stream_plan *plan;
	struct ctf_value context;
};

void ctf_packet_reader_init(struct ctf_packet_reader *reader, const struct ctf_trace *trace,
			    const struct ctf_file *file);
void ctf_packet_reader_free(struct ctf_packet_reader *reader);

/* Returns NULL, or a constant text that says what is wrong with the packet. */
const char *ctf_packet_read(struct ctf_packet_reader *reader, uint64_t offset);

/* Whether a checksum, compression or encryption was applied to it. */
bool ctf_packet_is_wrapped(const struct ctf_packet_reader *reader);

/* Undoes those three. Fills `out` with the whole plain packet, and sets its size in bits. */
const char *ctf_packet_unwrap(struct ctf_packet_reader *reader, struct buffer *out, uint64_t *bits);

/* The field of a header or a context that has this index, or else this role. */
static inline const struct ctf_value *ctf_head_field(const struct ctf_value *scope, int index,
						     unsigned int role)
{
	if (index == CTF_NESTED_FIELD)
		return ctf_value_with_role(scope, role);
	return index < 0 ? NULL : &scope->items[index];
}

/* NULL if the packet has no such field. */
static inline const struct ctf_value *ctf_packet_field(const struct ctf_packet_reader *reader,
						       enum ctf_packet_field field)
{
	return ctf_head_field(&reader->context, reader->plan->packet_fields[field],
			      ctf_packet_field_roles[field]);
}

/* 0 if the packet has no such field. */
static inline uint64_t ctf_packet_number(const struct ctf_packet_reader *reader,
					 enum ctf_packet_field field)
{
	const struct ctf_value *value = ctf_packet_field(reader, field);

	return value ? value->bits & ctf_mask(ctf_number_size(value->type)) : 0;
}

static inline bool ctf_packet_is_truncated(const struct ctf_packet_reader *reader)
{
	return reader->size > reader->file.size - reader->offset;
}

#endif
