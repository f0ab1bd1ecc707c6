#include "tools/live/feed.h"

#include <errno.h>

#include "tools/filter/check.h"
#include "tools/live/feed-trace.h"

#define TRACES_IN_SET 64
#define MAX_INPUT_BYTES (4 << 20)
/* A daemon that is behind may leave one ring unread. The others wait for it only up to this. */
#define MAX_UNREAD_BYTES (16 << 20)
#define MAX_REQUEST_BYTES (16 << 20)
/* The pipe holds only a few milliseconds of a busy session, so it is emptied this often. */
#define ITEMS_BETWEEN_READS 8192

static void read_input(struct feed *feed)
{
	while (!feed->is_closed && feed->reader.input.size < MAX_INPUT_BYTES) {
		errno = 0;
		if (frame_reader_fill(&feed->reader, feed->fd))
			continue;
		feed->is_closed = errno != EAGAIN;
		return;
	}
}

static struct feed_set *set_with_room(struct feed *feed)
{
	struct feed_set **link = &feed->sets;
	struct feed_set *set;

	for (; *link; link = &(*link)->next) {
		if ((*link)->traces.count < TRACES_IN_SET)
			return *link;
	}
	set = *link = xcalloc(1, sizeof(*set));
	feed->requests.limit = MAX_REQUEST_BYTES;
	set->selection.request_budget = &feed->requests;
	FOR_EACH_PAIR(choice, &feed->choices)
		free(pair_is(choice, "event") ?
			     pattern_list_add(&set->selection.patterns, choice->value) :
			     filter_add(&set->selection.filter, choice->value));
	feed->listener->open_set(feed->context, set);
	return set;
}

static void close_set(struct feed *feed, struct feed_set **link)
{
	struct feed_set *set = *link;

	*link = set->next;
	feed->listener->close_set(feed->context, set);
	selection_free(&set->selection);
	feed_metadata_free(&set->metadata);
	free(set->traces.traces);
	free(set->traces.file_starts);
	arena_free(&set->arena);
	free(set);
}

static bool is_over(const struct feed_set *set)
{
	return !set->open_count && set->traces.count >= TRACES_IN_SET;
}

static void close_old_sets(struct feed *feed)
{
	size_t count = 0;

	FOR_EACH_SET(set, feed)
		count += is_over(set);
	for (struct feed_set **link = &feed->sets; count > feed->kept_sets && *link;) {
		if (is_over(*link)) {
			close_set(feed, link);
			count--;
		} else {
			link = &(*link)->next;
		}
	}
}

/* The probe and the process itself each write a trace of one image. */
static struct feed_trace *find_partner(const struct feed *feed, struct ctf_metadata *metadata)
{
	struct feed_trace *found = NULL;
	struct ctf_trace own = { 0 };

	ctf_trace_set_metadata(&own, metadata);
	for (struct feed_trace *other = feed->traces; other; other = other->next) {
		if (other->trace && other->trace->pid == own.pid && !other->partner &&
		    !other->has_ended &&
		    ctf_trace_is_from_outside(other->trace) != ctf_trace_is_from_outside(&own) &&
		    strcmp(other->trace->procname ?: "", own.procname ?: "") == 0)
			found = other;
	}
	return found;
}

static void read_metadata(struct feed *feed, struct feed_trace *own)
{
	struct ctf_metadata *metadata = feed_trace_parse_metadata(own);
	bool is_first = !own->trace;

	feed->faults += !metadata;
	if (!metadata)
		return;
	if (is_first) {
		own->partner = find_partner(feed, metadata);
		if (own->partner)
			own->partner->partner = own;
		feed_trace_join_set(own, own->partner ? own->partner->set : set_with_room(feed));
	}
	feed_trace_set_metadata(own, metadata);
	filter_resolve_names(&own->set->selection.filter, &own->set->traces);
	if (is_first && feed->listener->start_trace)
		feed->listener->start_trace(own->set->state, own->trace);
}

bool feed_item_is_of_journal(const struct ctf_item *item)
{
	return ((const struct feed_stream *)item->stream)->number == FRAME_STREAM_OF_JOURNAL;
}

static void give_items(struct feed *feed, uint64_t until)
{
	void (*take)(void *, struct stream_state *, const struct ctf_item *) = feed->listener->take;
	const struct ctf_item *item;

	for (size_t count = 1; (item = ctf_merge_next_until(&feed->merge, until)); count++) {
		struct feed_stream *stream = (struct feed_stream *)item->stream;

		if (item->kind == CTF_ITEM_EVENT)
			feed->events += !feed_item_is_of_journal(item);
		else
			feed->faults += item->kind == CTF_ITEM_FAULT;
		take(stream->set->state, &stream->state, item);
		if (count % ITEMS_BETWEEN_READS == 0)
			read_input(feed);
	}
}

static void end_if_read(struct feed *feed, struct feed_trace *own)
{
	size_t left = own->trace ? feed_trace_trim(own) : 0;

	feed->unread_bytes += left;
	if (left || !own->has_all_frames || own->has_ended)
		return;
	own->has_ended = true;
	if (own->trace && feed->listener->end_trace)
		feed->listener->end_trace(own->set->state, own->trace);
}

static void remove_ended_traces(struct feed *feed)
{
	struct feed_trace **link = &feed->traces;

	while (*link) {
		struct feed_trace *own = *link;

		if (!own->has_ended || (own->partner && !own->partner->has_ended)) {
			link = &own->next;
			continue;
		}
		*link = own->next;
		if (own->partner)
			own->partner->partner = NULL;
		if (own->set)
			own->set->open_count--;
		feed_trace_free(own, feed->listener->end_trace);
	}
	feed->traces_end = link;
}

static void give_until(struct feed *feed, uint64_t until)
{
	for (struct feed_trace *own = feed->traces; own; own = own->next) {
		if (own->new_metadata.size)
			read_metadata(feed, own);
		if (own->trace)
			feed_trace_resume(own, &feed->merge, until);
	}
	give_items(feed, until);
	feed->unread_bytes = 0;
	for (struct feed_trace *own = feed->traces; own; own = own->next)
		end_if_read(feed, own);
	remove_ended_traces(feed);
	close_old_sets(feed);
}

void feed_flush(struct feed *feed)
{
	for (struct feed_trace *own = feed->traces; own; own = own->next)
		own->has_all_frames = true;
	map_free(&feed->traces_by_id);
	give_until(feed, UINT64_MAX);
}

static void add_metadata(struct feed *feed, const struct frame_head *head, const char *body)
{
	struct feed_trace **slot = map_get(&feed->traces_by_id, head->trace);
	const char *end = body + head->size;

	if (!*slot) {
		*slot = xcalloc(1, sizeof(**slot));
		*(feed->traces_end ?: &feed->traces) = *slot;
		feed->traces_end = &(*slot)->next;
	}
	/* A folder and a name come first. */
	for (int i = 0; i < 2 && body < end; i++)
		body += strnlen(body, (size_t)(end - body - 1)) + 1;
	(*slot)->new_metadata.size = 0;
	buffer_add(&(*slot)->new_metadata, body, (size_t)(end - body));
}

static void add_to_trace(struct feed *feed, const struct frame_head *head, const char *body)
{
	struct feed_trace **slot = map_find(&feed->traces_by_id, head->trace);

	if (!slot) {
		feed->faults += head->kind == FRAME_PACKET;
	} else if (head->kind == FRAME_PACKET) {
		feed_trace_add_packet(*slot, head->stream, body, head->size);
	} else if (head->kind == FRAME_CLOCK_PAIRS) {
		buffer_add(&(*slot)->new_pairs, body, head->size);
	} else if (head->kind == FRAME_TRACE_END) {
		(*slot)->has_all_frames = true;
		map_remove(&feed->traces_by_id, slot);
	}
}

/* It takes two changes to hide one request's end and the next one's beginning. */
static void follow_rule_changes(struct feed *feed, uint32_t count)
{
	if (count <= feed->rule_changes)
		return;
	feed->may_mispair |= count > 1 && feed->requests.holders;
	feed->rule_changes = count;
}

/* Returns whether it gave the items. */
static bool add_frame(struct feed *feed, const struct frame_head *head, const char *body)
{
	if (head->kind == FRAME_PAUSE || head->kind == FRAME_END) {
		feed->lost = head->number;
		follow_rule_changes(feed, head->stream);
		feed->has_ended = head->kind == FRAME_END;
		if (feed->has_ended)
			feed_flush(feed);
		else /* The daemon of an earlier release gives no time. */
			give_until(feed, head->trace ?: UINT64_MAX);
		return true;
	}
	if (head->kind == FRAME_METADATA)
		add_metadata(feed, head, body);
	else
		add_to_trace(feed, head, body);
	feed->unread_bytes += head->size;
	if (feed->unread_bytes < MAX_UNREAD_BYTES)
		return false;
	feed->was_unordered = true;
	give_until(feed, UINT64_MAX);
	return true;
}

/* A new daemon starts new traces. Those of the old one end before it has sent any packet. */
static void follow_serial(struct feed *feed, const struct frame_head *head)
{
	if (head->serial < feed->next_serial) {
		feed->was_restarted = true;
		for (struct feed_trace *own = feed->traces; own; own = own->next)
			own->has_all_frames = true;
	}
	feed->next_serial = head->serial + 1;
}

bool feed_advance(struct feed *feed)
{
	struct frame_head head;
	const char *body;
	size_t size;

	do {
		while ((body = frame_next(&feed->reader, &head))) {
			follow_serial(feed, &head);
			if (add_frame(feed, &head, body))
				return true;
		}
		size = feed->reader.input.size;
		/* One frame may be larger than the limit. */
		if (size >= MAX_INPUT_BYTES)
			frame_reader_fill(&feed->reader, feed->fd);
		read_input(feed);
	} while (feed->reader.input.size > size);
	return false;
}

void feed_add_request_warnings(const struct feed *feed, struct pairs *warnings)
{
	if (feed->requests.was_exceeded)
		pairs_add(
			warnings, "warning",
			"too many requests were open at once, so the oldest were taken to have no "
			"end; check that each TRACEPOINT_BEGIN has its TRACEPOINT_END");
	if (feed->may_mispair)
		pairs_add(warnings, "warning",
			  "the session stopped or changed its rules while requests were open; if "
			  "keys are reused, some may have got a later request's end");
}

void feed_free(struct feed *feed)
{
	feed_flush(feed);
	while (feed->sets)
		close_set(feed, &feed->sets);
	ctf_merge_free(&feed->merge);
	pairs_free(&feed->choices);
	free(feed->reader.input.data);
}
