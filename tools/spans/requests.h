/* For pairer.c: the open requests of one process, by key and by age. */
#ifndef LTTCTF_SPANS_REQUESTS_H
#define LTTCTF_SPANS_REQUESTS_H

#include "tools/common/map.h"

/* Bounds the memory of open requests, for a reader that never ends. Pairers may share one. */
struct request_budget {
	size_t limit;
	size_t bytes;
	size_t holders; /* the sets of open requests that have a part of those */
	bool was_exceeded; /* so a request was abandoned */
};

struct open_request {
	struct span *span;
	struct span_stack *origin; /* the thread that began it */
	uint64_t key;
	uint64_t origin_gaps; /* these two are as they were at its beginning */
	uint64_t process_gaps;
	size_t bytes; /* of the budget */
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
	struct request_budget *budget; /* NULL until one is charged */
	size_t bytes;
	uint64_t gaps; /* in the events of any thread */
};

void open_requests_add(struct open_requests *requests, struct open_request request);

/* The newest with this key, or NULL. */
struct open_request *open_requests_find(const struct open_requests *requests, uint64_t key);

/* Takes the size of the newest from the budget. */
void open_requests_charge(struct open_requests *requests, struct request_budget *budget,
			  size_t bytes);

/* Only a process with more than its share gives way, so one that leaks requests harms no other. */
bool open_requests_exceed_budget(const struct open_requests *requests);

/* Frees the entry, but not its span. */
void open_requests_remove(struct open_requests *requests, struct open_request *request);

#endif
