/* A queue of bytes for a pipe or socket whose reader may be slow. Nothing here blocks. */
#ifndef LTTCTF_SESSIOND_STORE_SEND_QUEUE_H
#define LTTCTF_SESSIOND_STORE_SEND_QUEUE_H

#include "tools/common/buffer.h"

struct send_queue {
	int fd; /* non-blocking; -1 once closed */
	int error; /* of the write that failed */
	struct send_item *first;
	struct send_item *last;
	size_t first_sent;
	uint64_t bytes; /* waiting */
	uint64_t events; /* in those bytes */
	uint64_t bytes_sent;
	uint64_t last_progress_ns; /* when bytes last left, or began to wait */
};

/* Takes ownership of the buffer. */
void send_queue_add(struct send_queue *queue, struct buffer bytes, uint64_t events);

void send_queue_flush(struct send_queue *queue);

/* Drops what is waiting, and closes the descriptor. */
void send_queue_close(struct send_queue *queue);

#endif
