/* Prints metadata as TSDL text (section 7), block by block. Start with the trace block. */
#ifndef LTTCTF_CTF_TSDL_PRINT_H
#define LTTCTF_CTF_TSDL_PRINT_H

#include <stdio.h>

#include "tools/ctf/model/types.h"

void tsdl_print_trace(FILE *out, const uint8_t uuid[CTF_UUID_SIZE],
		      const struct ctf_type *packet_header);
void tsdl_print_env(FILE *out, const struct ctf_env_entry *entries, size_t count);
void tsdl_print_clock(FILE *out, const struct ctf_clock *clock);
void tsdl_print_stream(FILE *out, const struct ctf_stream_class *stream);
void tsdl_print_event(FILE *out, const struct ctf_event_class *event);

#endif
