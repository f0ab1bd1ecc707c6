/* Turns TSDL text (section 7) into metadata that is checked and ready to decode with. */
#ifndef LTTCTF_CTF_TSDL_PARSE_H
#define LTTCTF_CTF_TSDL_PARSE_H

#include "tools/ctf/model/metadata.h"

struct tsdl_error {
	char *message; /* the caller frees it */
	unsigned int line;
	bool is_truncated; /* the text ends too soon, rather than being wrong */
	size_t valid_length; /* of the complete declarations before the error */
};

/* Parses TSDL text. Returns NULL and fills in `error` if it is not valid. */
struct ctf_metadata *tsdl_parse(const char *text, size_t length, struct tsdl_error *error);

#endif
