#include "tools/ctf/read/stream-continuation.h"

struct ctf_file_start {
	struct {
		uint8_t uuid[CTF_UUID_SIZE];
		uint64_t class_id;
		uint64_t instance_id;
	} stream;
	uint64_t sequence_number;
	const struct ctf_trace *trace;
	const struct ctf_file *file;
};

static int compare_starts(const void *one, const void *other)
{
	const struct ctf_file_start *a = one;
	const struct ctf_file_start *b = other;
	int order = memcmp(&a->stream, &b->stream, sizeof(a->stream));

	return order ?: ctf_compare(a->sequence_number, b->sequence_number);
}

static struct ctf_file_start file_start_of(const struct ctf_packet_reader *reader,
					   const struct ctf_file *file)
{
	struct ctf_file_start start = { { .class_id = reader->plan->class.id, reader->instance_id },
					ctf_packet_number(reader, CTF_SEQUENCE_NUMBER),
					reader->trace,
					file };

	memcpy(start.stream.uuid, reader->trace->metadata->uuid, CTF_UUID_SIZE);
	return start;
}

static bool identifies_streams(const struct ctf_metadata *metadata)
{
	return metadata && metadata->has_uuid && metadata->instance_id_field >= 0;
}

static void list_file_starts(struct ctf_trace_set *set)
{
	set->file_starts = xcalloc(set->stream_count, sizeof(*set->file_starts));
	set->file_start_count = 0;
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];

		for (size_t j = 0; identifies_streams(trace->metadata) && j < trace->file_count;
		     j++) {
			struct ctf_packet_reader reader;

			ctf_packet_reader_init(&reader, trace, &trace->files[j]);
			if (!ctf_packet_read(&reader, 0))
				set->file_starts[set->file_start_count++] =
					file_start_of(&reader, &trace->files[j]);
			ctf_packet_reader_free(&reader);
		}
	}
	qsort(set->file_starts, set->file_start_count, sizeof(*set->file_starts), compare_starts);
}

static bool read_last_packet(struct ctf_packet_reader *reader)
{
	uint64_t last = 0;

	reader->file.may_stay_open = true;
	for (uint64_t offset = 0; offset < reader->file.size && !ctf_packet_read(reader, offset);
	     offset += reader->size)
		last = offset;
	return !ctf_packet_read(reader, last);
}

bool ctf_find_prior_packet(const struct ctf_packet_reader *first, struct ctf_packet_reader *last)
{
	struct ctf_trace_set *set = first->trace->set;
	const struct ctf_file_start wanted = file_start_of(first, NULL);
	const struct ctf_file_start *found;

	if (!set || !identifies_streams(first->trace->metadata))
		return false;
	if (!set->file_starts)
		list_file_starts(set);
	found = bsearch(&wanted, set->file_starts, set->file_start_count, sizeof(wanted),
			compare_starts);
	if (!found || found-- == set->file_starts ||
	    memcmp(&found->stream, &wanted.stream, sizeof(wanted.stream)) != 0)
		return false;
	ctf_packet_reader_init(last, found->trace, found->file);
	/* Snapshots of one buffer may overlap. */
	if (read_last_packet(last) &&
	    ctf_packet_number(last, CTF_SEQUENCE_NUMBER) < wanted.sequence_number)
		return true;
	ctf_packet_reader_free(last);
	return false;
}
