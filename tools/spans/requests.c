#include "tools/spans/requests.h"

#include "tools/common/alloc.h"

void open_requests_add(struct open_requests *requests, struct open_request request)
{
	struct open_request **first = map_get(&requests->by_key, request.key);
	struct open_request *added = xcalloc(1, sizeof(*added));

	*added = request;
	added->same_key = *first;
	added->older = requests->newest;
	*(requests->newest ? &requests->newest->newer : &requests->oldest) = added;
	*first = requests->newest = added;
	requests->count++;
}

struct open_request *open_requests_find(const struct open_requests *requests, uint64_t key)
{
	struct open_request **first = map_find(&requests->by_key, key);

	return first ? *first : NULL;
}

void open_requests_charge(struct open_requests *requests, struct request_budget *budget,
			  size_t bytes)
{
	budget->holders += !requests->bytes;
	budget->bytes += bytes;
	requests->budget = budget;
	requests->bytes += bytes;
	requests->newest->bytes = bytes;
}

bool open_requests_exceed_budget(const struct open_requests *requests)
{
	const struct request_budget *budget = requests->budget;

	return requests->count > 1 && budget->bytes > budget->limit &&
	       requests->bytes > budget->limit / budget->holders;
}

void open_requests_remove(struct open_requests *requests, struct open_request *request)
{
	struct open_request **first = map_find(&requests->by_key, request->key);
	struct open_request **link = first;

	/* A map has one key that it cannot hold. */
	while (link && *link != request)
		link = &(*link)->same_key;
	if (link)
		*link = request->same_key;
	if (first && !*first)
		map_remove(&requests->by_key, first);
	*(request->older ? &request->older->newer : &requests->oldest) = request->newer;
	*(request->newer ? &request->newer->older : &requests->newest) = request->older;
	requests->count--;
	if (request->bytes) {
		requests->bytes -= request->bytes;
		requests->budget->bytes -= request->bytes;
		requests->budget->holders -= !requests->bytes;
	}
	free(request);
}
