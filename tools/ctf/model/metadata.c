#include "tools/ctf/model/metadata.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctf/model/bits.h"

const char *const ctf_packet_field_names[CTF_PACKET_FIELD_COUNT] = {
	[CTF_TIME_BEGIN] = "timestamp_begin",
	[CTF_TIME_END] = "timestamp_end",
	[CTF_CONTENT_SIZE] = "content_size",
	[CTF_PACKET_SIZE] = "packet_size",
	[CTF_SEQUENCE_NUMBER] = "packet_seq_num",
	[CTF_DISCARDED] = "events_discarded",
	[CTF_OVERWRITTEN] = "events_overwritten",
	[CTF_COMPRESSION_SCHEME] = "compression_scheme",
	[CTF_ENCRYPTION_SCHEME] = "encryption_scheme",
	[CTF_CHECKSUM_SCHEME] = "checksum_scheme",
	[CTF_PLAIN_SIZE] = "plain_size",
	[CTF_CHECKSUM] = "checksum",
};

const unsigned int ctf_packet_field_roles[CTF_PACKET_FIELD_COUNT] = {
	[CTF_TIME_BEGIN] = CTF_ROLE_TIME,
	[CTF_TIME_END] = CTF_ROLE_END_TIME,
	[CTF_CONTENT_SIZE] = CTF_ROLE_CONTENT_SIZE,
	[CTF_PACKET_SIZE] = CTF_ROLE_PACKET_SIZE,
	[CTF_SEQUENCE_NUMBER] = CTF_ROLE_SEQUENCE_NUMBER,
	[CTF_DISCARDED] = CTF_ROLE_DISCARDED,
};

int ctf_packet_field_named(const char *name)
{
	for (int i = 0; i < CTF_PACKET_FIELD_COUNT; i++) {
		if (strcmp(name, ctf_packet_field_names[i]) == 0)
			return i;
	}
	return -1;
}

void ctf_metadata_free(struct ctf_metadata *metadata)
{
	if (metadata)
		arena_free(&metadata->arena);
	free(metadata);
}

const struct ctf_env_entry *ctf_metadata_env(const struct ctf_metadata *metadata, const char *name)
{
	for (size_t i = metadata->env_count; i--;) {
		if (strcmp(metadata->env[i].name, name) == 0)
			return &metadata->env[i];
	}
	return NULL;
}

const char *ctf_metadata_env_text(const struct ctf_metadata *metadata, const char *name)
{
	const struct ctf_env_entry *entry = ctf_metadata_env(metadata, name);

	return entry ? entry->text : NULL;
}

const struct ctf_clock *ctf_metadata_clock(const struct ctf_metadata *metadata, const char *name)
{
	for (size_t i = 0; i < metadata->clock_count; i++) {
		if (strcmp(metadata->clocks[i].name, name) == 0)
			return &metadata->clocks[i];
	}
	return NULL;
}

static int compare_with_stream(const void *id, const void *stream)
{
	return ctf_compare(*(const uint64_t *)id,
			   ((const struct ctf_stream_plan *)stream)->class.id);
}

static int compare_with_event(const void *id, const void *event)
{
	return ctf_compare(*(const uint64_t *)id, ((const struct ctf_event_plan *)event)->class.id);
}

const struct ctf_stream_plan *ctf_metadata_stream(const struct ctf_metadata *metadata, uint64_t id)
{
	return bsearch(&id, metadata->streams, metadata->stream_count, sizeof(*metadata->streams),
		       compare_with_stream);
}

const struct ctf_event_plan *ctf_stream_plan_event(const struct ctf_stream_plan *stream,
						   uint64_t id)
{
	if (!stream->event_count)
		return NULL;
	return bsearch(&id, stream->events, stream->event_count, sizeof(*stream->events),
		       compare_with_event);
}

bool ctf_is_standard_field(const struct ctf_stream_plan *stream, int index)
{
	for (size_t i = 0; i < ARRAY_SIZE(stream->packet_fields); i++) {
		if (stream->packet_fields[i] == index)
			return true;
	}
	return stream->class.packet_context->compound.fields[index].type->roles;
}

bool ctf_is_origin_field(const struct ctf_stream_plan *stream, struct ctf_location place)
{
	const struct ctf_location origin[] = { stream->pid, stream->tid, stream->procname,
					       stream->hostname };

	for (size_t i = 0; i < ARRAY_SIZE(origin); i++) {
		if (origin[i].scope == place.scope && origin[i].index == place.index)
			return true;
	}
	return false;
}
