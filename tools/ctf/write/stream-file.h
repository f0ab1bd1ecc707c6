/*
 * Appends packets to a stream's file, which stays readable whatever fails. It is open only during a
 * write, so any number of streams fit in any limit on descriptors.
 */
#ifndef LTTCTF_CTF_WRITE_STREAM_FILE_H
#define LTTCTF_CTF_WRITE_STREAM_FILE_H

#include "tools/ctf/write/packet.h"

struct ctf_stream_file {
	int directory;
	char *path; /* from that directory */
	uint64_t length;
	/* For the next packet. The caller keeps its times, counts and thread up to date. */
	struct ctf_packet_info info;
};

/* `events` has room for the packet's head before it. Returns 0 or a negative errno value. */
int ctf_stream_file_append(struct ctf_stream_file *stream, char *events, size_t size);

/* The same, with no file: each packet goes to `deliver`, which returns likewise. */
typedef int ctf_packet_handler(void *context, struct ctf_bytes packet, bool has_events);
int ctf_stream_deliver(struct ctf_stream_file *stream, char *events, size_t size,
		       ctf_packet_handler *deliver, void *context);

#endif
