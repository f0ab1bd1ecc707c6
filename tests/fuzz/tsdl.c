/* Any bytes as a metadata file. What parses is printed again. */
#include "tests/fuzz/fuzz.h"
#include "tools/ctf/read/metadata-file.h"
#include "tools/ctf/tsdl/print.h"

static void print_all(const struct ctf_metadata *metadata)
{
	static FILE *sink;

	if (!sink)
		sink = must_have(fopen("/dev/null", "w"));
	tsdl_print_trace(sink, metadata->uuid, metadata->packet_header);
	tsdl_print_env(sink, metadata->env, metadata->env_count);
	for (size_t i = 0; i < metadata->clock_count; i++)
		tsdl_print_clock(sink, &metadata->clocks[i]);
	for (size_t i = 0; i < metadata->stream_count; i++)
		tsdl_print_stream(sink, &metadata->streams[i].class);
	for (size_t i = 0; i < metadata->event_count; i++)
		tsdl_print_event(sink, &metadata->events[i].class);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ctf_metadata_file file =
		ctf_metadata_file_parse((struct ctf_bytes){ (const char *)data, size }, NULL);

	if (!file.metadata && !file.fault)
		abort();
	if (file.metadata)
		print_all(file.metadata);
	ctf_metadata_free(file.metadata);
	free(file.text.data);
	free(file.fault);
	return 0;
}
