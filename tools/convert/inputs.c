#include "tools/convert/inputs.h"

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

bool survey_is_encrypted(const struct ctf_trace_set *set)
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

bool survey_has_many_events(const struct ctf_trace_set *set)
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
			     strncmp(class->name, "func:", strlen("func:")) == 0) &&
			    selection_wants(selection, class))
				return true;
		}
	}
	return false;
}

bool is_symbol_event(const struct ctf_item *item)
{
	static const char *const names[] = { "lttctf:process", "lttctf:module_load",
					     "lttctf:module_unload", "lttctf:stack" };

	for (size_t i = 0; item->kind == CTF_ITEM_EVENT && i < ARRAY_SIZE(names); i++) {
		if (strcmp(item->event->class.name, names[i]) == 0)
			return true;
	}
	return false;
}
