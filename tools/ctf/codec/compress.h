/* Compresses a packet's content as one complete stream, in the format of the tool of that name. */
#ifndef LTTCTF_CTF_CODEC_COMPRESS_H
#define LTTCTF_CTF_CODEC_COMPRESS_H

#include "tools/common/buffer.h"
#include "tools/common/packet-options.h"

struct ctf_bytes {
	const char *data;
	size_t size;
};

/* These append to `out`. They return NULL, or a constant text that says why they failed. */
const char *ctf_compress(enum packet_compression scheme, struct ctf_bytes in, struct buffer *out);
const char *ctf_decompress(uint64_t scheme, struct ctf_bytes in, size_t limit, struct buffer *out);

#endif
