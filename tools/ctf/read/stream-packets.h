/* The part of reading a stream that happens once for each packet. Only stream.c calls it. */
#ifndef LTTCTF_CTF_READ_STREAM_PACKETS_H
#define LTTCTF_CTF_READ_STREAM_PACKETS_H

#include "tools/ctf/read/stream-state.h"

/* Moves to the next packet. Returns true if that gives an item: a loss, a fault or the end. */
bool ctf_stream_enter_packet(struct ctf_stream *stream);

/* Makes the item a fault, and abandons the packet. The stream frees the message. */
void ctf_stream_fail(struct ctf_stream *stream, uint64_t offset, char *message);

/* Sets those of the item's pid, tid and names that this context holds. */
void ctf_stream_find_origin(struct ctf_stream *stream, enum ctf_scope scope,
			    const struct ctf_value *context);

#endif
