#include "tools/convert/inputs.h"

#include "liblttctf/shared/layout.h"
#include "tools/ctf/write/packet.h"

static bool is_encrypted(const struct ctf_trace *trace, const struct ctf_file *file)
{
	struct ctf_packet_reader reader;
	bool result;

	ctf_packet_reader_init(&reader, trace, file);
	result = !ctf_packet_read(&reader, 0) && ctf_packet_number(&reader, CTF_ENCRYPTION_SCHEME);
	ctf_packet_reader_free(&reader);
	return result;
}

bool inputs_are_encrypted(const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];

		for (size_t j = 0; trace->metadata && j < trace->file_count; j++) {
			if (is_encrypted(trace, &trace->files[j]))
				return true;
		}
	}
	return false;
}

bool inputs_need_type2(const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		for (size_t j = 0; metadata && j < metadata->stream_count; j++) {
			if (metadata->streams[j].event_count > CTF_COMPACT_IDS)
				return true;
		}
	}
	return false;
}

bool inputs_need_symbol_events(const struct ctf_trace_set *set, const struct selection *selection)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		for (size_t j = 0; metadata && j < metadata->event_count; j++) {
			const struct ctf_event_class *class = &metadata->events[j].class;

			if ((ctf_field_index(class->fields, "stack") >= 0 ||
			     strncmp(class->name, "func:", strlen("func:")) == 0 ||
			     (class->uri &&
			      strcmp(class->uri, pattern_group_uri(LTTCTF_GROUP_LOCKS)) == 0)) &&
			    selection_wants(selection, class))
				return true;
		}
	}
	return false;
}

bool is_symbol_event(const struct ctf_item *item)
{
	static const char *const names[] = { "lttctf:process", "lttctf:module_load",
					     "lttctf:module_unload", "lttctf:stack",
					     "lttctf:symbol" };

	for (size_t i = 0; item->kind == CTF_ITEM_EVENT && i < ARRAY_SIZE(names); i++) {
		if (strcmp(item->event->class.name, names[i]) == 0)
			return true;
	}
	return false;
}

bool inputs_have_notices(const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		for (size_t j = 0; metadata && j < metadata->event_count; j++) {
			if (strcmp(metadata->events[j].class.name, LTTCTF_EVENT_NOTICE) == 0)
				return true;
		}
	}
	return false;
}

bool is_notice(const struct ctf_item *item)
{
	return item->kind == CTF_ITEM_EVENT &&
	       strcmp(item->event->class.name, LTTCTF_EVENT_NOTICE) == 0;
}

static const struct ctf_metadata *first_metadata(const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata)
			return set->traces[i]->metadata;
	}
	return NULL;
}

static bool are_equal(const struct ctf_env_entry *one, const struct ctf_env_entry *other)
{
	if (!one || !other)
		return one == other;
	if (one->text && other->text)
		return strcmp(one->text, other->text) == 0;
	return one->text == other->text && one->number == other->number;
}

bool env_is_shared(const struct ctf_trace_set *set, const char *name)
{
	const struct ctf_metadata *first = first_metadata(set);

	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		if (metadata && metadata != first &&
		    !are_equal(ctf_metadata_env(first, name), ctf_metadata_env(metadata, name)))
			return false;
	}
	return true;
}

struct env env_merge(struct arena *arena, const struct ctf_trace_set *set,
		     const struct ctf_env_entry *overrides, size_t override_count)
{
	const struct ctf_metadata *first = first_metadata(set);
	size_t count = first ? first->env_count : 0;
	struct env env = { arena_alloc(arena, (count + override_count) * sizeof(*overrides)), 0 };

	for (size_t i = 0; i < count; i++) {
		bool is_kept = env_is_shared(set, first->env[i].name);

		for (size_t j = 0; j < override_count; j++)
			is_kept &= strcmp(overrides[j].name, first->env[i].name) != 0;
		if (is_kept)
			env.entries[env.count++] = first->env[i];
	}
	for (size_t i = 0; i < override_count; i++)
		env.entries[env.count++] = overrides[i];
	return env;
}
