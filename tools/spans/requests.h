/* For pairer.c: the open requests of one process, by key and by age. */
#ifndef LTTCTF_SPANS_REQUESTS_H
#define LTTCTF_SPANS_REQUESTS_H

#include "tools/common/map.h"

struct open_request {
	struct span *span;
	struct span_stack *origin; /* the thread that began it */
	uint64_t key;
	uint64_t origin_gaps; /* these two are as they were at its beginning */
	uint64_t process_gaps;
	struct open_request *same_key; /* the next older one, which has another name */
	struct open_request *older;
	struct open_request *newer;
};

/* Starts as { 0 }. */
struct open_requests {
	struct map by_key; /* the newest for each */
	struct open_request *oldest;
	struct open_request *newest;
	size_t count;
	uint64_t gaps; /* in the events of any thread */
};

void open_requests_add(struct open_requests *requests, struct open_request request);

/* The newest with this key, or NULL. */
struct open_request *open_requests_find(const struct open_requests *requests, uint64_t key);

/* Frees the entry, but not its span. */
void open_requests_remove(struct open_requests *requests, struct open_request *request);

#endif
