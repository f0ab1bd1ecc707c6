/* Turns the JSON fragments of CTF 2 (section 5) into metadata that is ready to decode with. */
#ifndef LTTCTF_CTF_CTF2_PARSE_H
#define LTTCTF_CTF_CTF2_PARSE_H

#include "tools/ctf/ctf2/names.h"
#include "tools/ctf/model/error.h"
#include "tools/ctf/model/metadata.h"

/* Returns NULL and fills in `error` if the text is not valid. */
struct ctf_metadata *ctf2_parse(const char *text, size_t length, struct ctf_parse_error *error);

/*
 * Parses only the preamble and the trace class, so the result cannot decode. Returns NULL unless
 * they are valid and come first.
 */
struct ctf_metadata *ctf2_parse_env(const char *text, size_t length);

#endif
