/* Any bytes as a metadata file of either version. What parses is printed again in both. */
#include "tests/fuzz/fuzz.h"
#include "tools/convert/layout.h"
#include "tools/convert/translate.h"
#include "tools/ctf/ctf2/print.h"
#include "tools/ctf/read/metadata-file.h"

static void print_all(const struct ctf_metadata *metadata, bool as_ctf2)
{
	const struct ctf_printer *printer = ctf_printer_for(as_ctf2);
	struct translation classes;
	struct arena arena = { 0 };
	static FILE *sink;

	if (!sink)
		sink = must_have(fopen("/dev/null", "w"));
	printer->trace(sink, metadata->uuid, NULL, metadata->env, metadata->env_count);
	for (size_t i = 0; i < metadata->clock_count; i++)
		printer->clock(sink, &metadata->clocks[i]);
	if (layout_problem(metadata, &(struct convert_options){ 0 }))
		return;
	classes = translate_classes(&arena, metadata, as_ctf2);
	for (size_t i = 0; !classes.problem && i < metadata->stream_count; i++) {
		struct ctf_stream_class class = classes.streams[i].class;

		class.event_header = NULL;
		printer->stream(sink, &class);
	}
	for (size_t i = 0; !classes.problem && i < metadata->event_count; i++)
		printer->event(sink, &classes.events[i].class);
	arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ctf_metadata_file file =
		ctf_metadata_file_parse((struct ctf_bytes){ (const char *)data, size }, NULL);

	if (!file.metadata && !file.fault)
		abort();
	for (int as_ctf2 = 0; file.metadata && as_ctf2 < 2; as_ctf2++)
		print_all(file.metadata, as_ctf2);
	ctf_metadata_free(file.metadata);
	free(file.text.data);
	free(file.fault);
	return 0;
}
