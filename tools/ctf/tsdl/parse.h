/* Turns TSDL text (section 7) into metadata that is checked and ready to decode with. */
#ifndef LTTCTF_CTF_TSDL_PARSE_H
#define LTTCTF_CTF_TSDL_PARSE_H

#include "tools/ctf/model/error.h"
#include "tools/ctf/model/metadata.h"

/* Parses TSDL text. Returns NULL and fills in `error` if it is not valid. */
struct ctf_metadata *tsdl_parse(const char *text, size_t length, struct ctf_parse_error *error);

#endif
