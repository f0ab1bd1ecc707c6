#include "tools/ctf/read/repeats.h"

#include "tools/ctf/model/bits.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/ctf/read/merge.h"
#include "tools/ctf/read/packet-search.h"

/* Every chunk and snapshot repeats the process-info events, as it should. */
#define PROCESS_INFO_FILE "process_info"
#define PROCESS_INFO_PREFIX "lttctf:"

struct member {
	struct ctf_trace *trace;
	struct ctf_range range;
};

/* The traces of one process image, or those of another tracer that have one UUID. */
struct group {
	struct member *members;
	size_t count;
};

struct search {
	const struct ctf_facts *facts;
	ctf_repeat_handler *handle;
	void *context;
	struct dictionary groups;
	struct dictionary compared;
};

static void add_member(struct search *search, const void *key, size_t size, struct ctf_trace *trace)
{
	struct group *group = dictionary_get(&search->groups, key, size, sizeof(*group));

	if (group->count && group->members[group->count - 1].trace == trace)
		return;
	group->members = arena_extend(&search->groups.arena, group->members, group->count,
				      sizeof(*group->members));
	group->members[group->count++].trace = trace;
}

static void add_to_groups(struct search *search, struct ctf_trace *trace)
{
	const char *image_id = ctf_metadata_env_text(trace->metadata, "image_id");
	struct ctf_fact_reader line = ctf_fact_reader_of(&trace->facts);

	if (image_id)
		add_member(search, image_id, strlen(image_id), trace);
	else if (trace->metadata->has_uuid)
		add_member(search, trace->metadata->uuid, CTF_UUID_SIZE, trace);
	/* Only its facts say which images a merged trace holds. */
	while (!image_id && ctf_fact_next(&line)) {
		if (ctf_fact_is(&line, "process"))
			add_member(search, line.values[0], strlen(line.values[0]), trace);
	}
	free(line.text.data);
}

static bool are_distinct_chunks(const struct ctf_facts *facts, const struct group *group)
{
	const struct ctf_trace_facts *first = &facts->traces[group->members[0].trace->index];
	struct dictionary uuids = { 0 };
	bool are_distinct;

	for (size_t i = 0; i < group->count; i++) {
		const struct ctf_trace *trace = group->members[i].trace;
		const struct ctf_trace_facts *known = &facts->traces[trace->index];

		if (known->is_original_chunk && known->recording == first->recording)
			dictionary_get(&uuids, trace->metadata->uuid, CTF_UUID_SIZE, 0);
	}
	are_distinct = uuids.count == group->count;
	dictionary_free(&uuids);
	return are_distinct;
}

static void extend_by_stream(struct ctf_range *range, struct ctf_packet_reader *packet)
{
	int64_t begin;

	if (ctf_packet_read(packet, 0))
		return;
	begin = ctf_trace_time(packet->trace, packet->plan->class.clock,
			       ctf_packet_number(packet, CTF_TIME_BEGIN), &(size_t){ 0 });
	range->begin = begin < range->begin ? begin : range->begin;
	for (uint64_t offset = ctf_packet_bisect(packet, INT64_MAX); offset < packet->file.size;
	     offset += packet->size) {
		int64_t end =
			ctf_packet_read(packet, offset) ? INT64_MAX : ctf_packet_end_time(packet);

		range->end = end > range->end ? end : range->end;
		if (end == INT64_MAX || ctf_packet_is_truncated(packet))
			break;
	}
}

/* It ends before it begins if the trace has no events. */
static struct ctf_range range_of(const struct ctf_trace *trace)
{
	struct ctf_range range = { INT64_MAX, INT64_MIN };

	for (size_t i = 0; i < trace->file_count; i++) {
		struct ctf_packet_reader packet;

		if (strcmp(basename(trace->files[i].path), PROCESS_INFO_FILE) == 0)
			continue;
		ctf_packet_reader_init(&packet, trace, &trace->files[i]);
		packet.file.may_stay_open = true;
		extend_by_stream(&range, &packet);
		ctf_packet_reader_free(&packet);
	}
	return range;
}

/* Two events are the same if they have one time, thread and name. At a tie, `one` comes first. */
static uint64_t count_common(struct ctf_trace *one, struct ctf_trace *other, struct ctf_range range)
{
	const struct ctf_trace_set both = { .traces = (struct ctf_trace *[]){ one, other },
					    .count = 2,
					    .stream_count = one->file_count + other->file_count };
	struct map unmatched = { 0 };
	const struct ctf_item *item;
	struct ctf_merge merge;
	uint64_t common = 0;
	int64_t time = 0;

	ctf_merge_start(&merge, &both, range);
	while ((item = ctf_merge_next(&merge))) {
		const char *name = item->kind == CTF_ITEM_EVENT ? item->event->class.name : NULL;
		uint64_t *count;

		if (!name || strncmp(name, PROCESS_INFO_PREFIX, strlen(PROCESS_INFO_PREFIX)) == 0)
			continue;
		if (item->time != time)
			map_free(&unmatched);
		time = item->time;
		count = map_get(&unmatched, dictionary_hash(name, strlen(name)) + item->tid);
		if (item->trace == one) {
			++*count;
		} else if (*count) {
			--*count;
			common++;
		}
	}
	map_free(&unmatched);
	ctf_merge_free(&merge);
	return common;
}

static void compare(struct search *search, const struct member *one, const struct member *other)
{
	const struct ctf_recording *first = search->facts->traces[one->trace->index].recording;
	const struct ctf_recording *second = search->facts->traces[other->trace->index].recording;
	struct ctf_range range = { other->range.begin, one->range.end < other->range.end ?
							       one->range.end :
							       other->range.end };
	bool *is_done =
		DICTIONARY_GET(&search->compared, bool, one->trace->index, other->trace->index);
	uint64_t count;

	if (*is_done || range.begin > range.end)
		return;
	*is_done = true;
	if (first && second && first != second)
		search->handle(search->context, one->trace, other->trace, 0);
	else if ((count = count_common(one->trace, other->trace, range)))
		search->handle(search->context, one->trace, other->trace, count);
}

static int compare_members(const void *left, const void *right)
{
	const struct member *one = left;
	const struct member *other = right;

	if (one->range.begin != other->range.begin)
		return one->range.begin < other->range.begin ? -1 : 1;
	if (one->range.end != other->range.end)
		return one->range.end < other->range.end ? -1 : 1;
	return ctf_compare(one->trace->index, other->trace->index);
}

/* Each trace is compared only with the earlier one that reaches furthest, to keep this linear. */
static void search_group(struct search *search, struct group *group)
{
	const struct member *furthest = group->members;

	if (group->count < 2 || are_distinct_chunks(search->facts, group))
		return;
	for (size_t i = 0; i < group->count; i++)
		group->members[i].range = range_of(group->members[i].trace);
	qsort(group->members, group->count, sizeof(*group->members), compare_members);
	for (size_t i = 1; i < group->count; i++) {
		compare(search, furthest, &group->members[i]);
		if (group->members[i].range.end >= furthest->range.end)
			furthest = &group->members[i];
	}
}

void ctf_find_repeats(const struct ctf_trace_set *set, const struct ctf_facts *facts,
		      ctf_repeat_handler *handle, void *context)
{
	struct search search = { facts, handle, .context = context };

	for (size_t i = 0; set->count > 1 && i < set->count; i++) {
		if (set->traces[i]->metadata)
			add_to_groups(&search, set->traces[i]);
	}
	for (size_t i = 0; i < search.groups.count; i++)
		search_group(&search, search.groups.values[i]);
	dictionary_free(&search.groups);
	dictionary_free(&search.compared);
}
