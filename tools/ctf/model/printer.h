/* Prints metadata in one version's syntax. Each call adds whole declarations to the text. */
#ifndef LTTCTF_CTF_MODEL_PRINTER_H
#define LTTCTF_CTF_MODEL_PRINTER_H

#include <stdio.h>

#include "tools/ctf/model/types.h"

/* The trace comes first, a clock before its streams, and a stream before its events. */
struct ctf_printer {
	void (*trace)(FILE *out, const uint8_t uuid[CTF_UUID_SIZE],
		      const struct ctf_type *packet_header, const struct ctf_env_entry *env,
		      size_t env_count);
	void (*clock)(FILE *out, const struct ctf_clock *clock);
	void (*stream)(FILE *out, const struct ctf_stream_class *stream);
	void (*event)(FILE *out, const struct ctf_event_class *event);
};

#endif
