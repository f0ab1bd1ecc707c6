/* Bytes on their way to a pipe or socket whose reader may be slow. Nothing here blocks. */
#ifndef LTTCTF_SESSIOND_STORE_SEND_QUEUE_H
#define LTTCTF_SESSIOND_STORE_SEND_QUEUE_H

#include "tools/common/buffer.h"

struct outbox {
	int fd; /* non-blocking; -1 once closed */
	int error; /* of the write that failed */
	struct parcel *first;
	struct parcel *last;
	size_t first_sent;
	uint64_t bytes; /* waiting */
	uint64_t events; /* in those bytes */
	uint64_t moved_ns; /* when bytes last left, or began to wait */
};

/* Takes over the buffer. */
void outbox_add(struct outbox *outbox, struct buffer bytes, uint64_t events);

void outbox_send(struct outbox *outbox);

/* Drops what is waiting, and closes the descriptor. */
void outbox_close(struct outbox *outbox);

#endif
