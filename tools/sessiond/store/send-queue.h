/* A queue of bytes for a pipe or socket whose reader may be slow. Nothing here blocks. */
#ifndef LTTCTF_SESSIOND_STORE_SEND_QUEUE_H
#define LTTCTF_SESSIOND_STORE_SEND_QUEUE_H

#include "tools/common/buffer.h"
#include "tools/common/map.h"

struct send_item {
	struct send_item *next;
	struct buffer bytes;
	uint64_t events;
	struct buffer
		held_bytes; /* in place of `bytes` while it is held; the holder may change them */
	uint64_t held_since_ns;
};

struct send_queue {
	int fd; /* non-blocking; -1 once closed */
	int error; /* of the write that failed */
	struct send_item *first;
	struct send_item *last;
	struct map held; /* the items that are held, by key */
	size_t first_sent;
	uint64_t bytes; /* waiting, and not held */
	uint64_t events; /* in those bytes */
	uint64_t bytes_sent;
	uint64_t last_progress_ns; /* when bytes last left, or began to wait */
};

/* Takes ownership of the buffer. */
void send_queue_add(struct send_queue *queue, struct buffer bytes, uint64_t events);

/* Adds an item that keeps its place, but stops the queue there until it is released. */
void send_queue_hold(struct send_queue *queue, struct buffer bytes, uint64_t key);
/* Returns NULL if no item is held by this key. */
struct send_item *send_queue_find_held(const struct send_queue *queue, uint64_t key);
void send_queue_release(struct send_queue *queue, uint64_t key);

void send_queue_flush(struct send_queue *queue);

/* Drops what is waiting, and closes the descriptor. */
void send_queue_close(struct send_queue *queue);

#endif
