/*
 * The input is metadata, a null character, and a stream. It is read with every value decoded, and
 * again as `check` does and through a tiny window. The two must count the same events.
 */
#include <sys/mman.h>

#include "tests/fuzz/fuzz.h"
#include "tools/common/io.h"
#include "tools/ctf/read/merge.h"
#include "tools/ctf/read/stream-count.h"
#include "tools/ctf/read/metadata-file.h"
#include "tools/ctf/write/encode.h"
#include "tools/print/json-event.h"
#include "tools/print/text-value.h"

#define TINY_WINDOW 24
/* Alignment can ask the encoder for far more room than the event had. */
#define MOST_ALIGNMENT 4096

static uint64_t read_merged(struct ctf_trace *trace, struct ctf_range range, bool *met_limit)
{
	struct ctf_trace_set set = { .traces = &trace, .count = 1, .stream_count = 1 };
	struct ctf_encoder encoder = { 0 };
	struct class_cache classes = { 0 };
	struct buffer text = { 0 };
	struct ctf_merge merge;
	uint64_t events = 0;

	ctf_merge_start(&merge, &set, range);
	for (const struct ctf_item *item; (item = ctf_merge_next(&merge));) {
		*met_limit |=
			item->kind == CTF_ITEM_FAULT && strstr(item->fault.message, "more values");
		if (item->kind != CTF_ITEM_EVENT || events++ > 64)
			continue;
		text.size = 0;
		json_add_event(&text, &classes, item);
		if (!item->fields.type || item->fields.type->align > MOST_ALIGNMENT)
			continue;
		text_add_value(&text, &item->fields);
		ctf_encoder_restart(&encoder, 0);
		ctf_encode(&encoder, &item->fields);
	}
	ctf_merge_free(&merge);
	class_cache_free(&classes);
	free(encoder.buffer.data);
	free(text.data);
	return events;
}

static uint64_t read_counting(const struct ctf_trace *trace, bool *met_limit)
{
	uint64_t *counts = xcalloc(trace->metadata->event_count, sizeof(*counts));
	struct ctf_pool pool = { 0 };
	struct ctf_stream stream;
	uint64_t events = 0;

	ctf_stream_open(&stream, trace, 0, &pool);
	stream.window_size = TINY_WINDOW;
	for (const struct ctf_item *item;
	     (item = ctf_stream_next(&stream))->kind != CTF_ITEM_END;) {
		*met_limit |=
			item->kind == CTF_ITEM_FAULT && strstr(item->fault.message, "more values");
		events += item->kind == CTF_ITEM_EVENT;
		ctf_stream_count(&stream, counts);
	}
	ctf_stream_close(&stream);
	for (size_t i = 0; i < trace->metadata->event_count; i++)
		events += counts[i];
	free(pool.values);
	free(counts);
	return events;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint8_t key[32];
	static char *path;
	static int fd;
	size_t length = strnlen((const char *)data, size);
	struct ctf_trace trace = { .file_count = 1, .key = key, .pid = -1 };
	struct ctf_parse_error error;
	struct ctf_file file;
	bool met_limit = false;

	if (!path) {
		fd = memfd_create("stream", 0);
		path = xformat("/proc/self/fd/%d", fd);
	}
	if (length == size)
		return 0;
	trace.metadata = ctf_metadata_parse((const char *)data, length, &error);
	free(error.message);
	if (!trace.metadata)
		return 0;
	file = (struct ctf_file){ .path = path, .size = size - length - 1 };
	trace.files = &file;
	if (write_all_at(fd, data + length + 1, file.size, 0) < 0)
		abort();
	if (read_merged(&trace, CTF_ALL_TIME, &met_limit) != read_counting(&trace, &met_limit) &&
	    !met_limit)
		abort();
	read_merged(&trace, (struct ctf_range){ INT64_MAX - 1, INT64_MAX }, &met_limit);
	ctf_metadata_free(trace.metadata);
	return 0;
}
