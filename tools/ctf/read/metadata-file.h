/* The file named `metadata`, as text or in packets of either byte order (section 7.1). */
#ifndef LTTCTF_CTF_READ_METADATA_FILE_H
#define LTTCTF_CTF_READ_METADATA_FILE_H

#include "tools/ctf/codec/codec.h"
#include "tools/ctf/model/error.h"
#include "tools/ctf/model/metadata.h"
#include "tools/ctf/read/metadata-cache.h"

#define CTF_TEXT_SIGNATURE "/* CTF 1.8"

struct ctf_metadata_file {
	/* The caller frees these three. After a fault, the first two hold what came before. */
	struct ctf_metadata *metadata;
	struct buffer text;
	char *fault;
	uint64_t fault_offset;
	unsigned int fault_line; /* 0 if the fault is not in the text */
	bool is_truncated; /* rather than invalid or unreadable */
	const struct ctf_trace *model; /* whose types it shares, if the cache had them */
};

/* `key` and `cache` may be NULL. */
struct ctf_metadata_file ctf_metadata_file_parse(struct ctf_bytes content, const uint8_t *key);
struct ctf_metadata_file ctf_metadata_file_read(const char *path, const uint8_t *key,
						struct dictionary *cache);

/* Parses the text of either version. Returns NULL and fills in `error` if it is not valid. */
struct ctf_metadata *ctf_metadata_parse(const char *text, size_t length,
					struct ctf_parse_error *error);

void ctf_metadata_packetize(struct ctf_bytes text, const uint8_t uuid[CTF_UUID_SIZE],
			    struct buffer *out);

#endif
