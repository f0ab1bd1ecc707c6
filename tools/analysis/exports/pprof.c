/* pprof's profile.proto, in gzip. */
#include <limits.h>

#include "tools/analysis/exports/profile.h"
#include "tools/analysis/exports/protobuf.h"
#include "tools/common/library.h"
#include "tools/ctf/codec/codec.h"

/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE = 2, PROFILE_MAPPING = 3, PROFILE_LOCATION = 4,
       PROFILE_FUNCTION = 5, PROFILE_STRING = 6, PROFILE_TIME = 9, PROFILE_DURATION = 10 };
enum { TYPE_NAME = 1, TYPE_UNIT = 2, SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES = 8, MAPPING_HAS_LINES = 9 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4, LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_SYSTEM_NAME = 3, FUNCTION_FILE = 4 };
/* clang-format on */

/* Each of these is written when it is first referred to. */
struct writer {
	struct buffer out;
	struct dictionary strings;
	struct dictionary functions;
	struct dictionary locations;
};

static uint64_t string_index(struct writer *writer, const char *text)
{
	size_t known = writer->strings.count;
	size_t index = dictionary_index(dictionary_get(&writer->strings, text, strlen(text), 0));

	if (index == known)
		proto_add_text(&writer->out, PROFILE_STRING, text);
	return index;
}

static uint64_t function_id(struct writer *writer, const struct profile_node *node)
{
	uint64_t name = string_index(writer, node->function);
	uint64_t file = string_index(writer, node->file ? node->file : "");
	uint64_t *id = DICTIONARY_GET(&writer->functions, uint64_t, name, file);
	size_t start;

	if (*id)
		return *id;
	start = proto_open(&writer->out, PROFILE_FUNCTION);
	proto_add_number(&writer->out, FUNCTION_ID, *id = writer->functions.count);
	proto_add_number(&writer->out, FUNCTION_NAME, name);
	proto_add_number(&writer->out, FUNCTION_SYSTEM_NAME, name);
	proto_add_number(&writer->out, FUNCTION_FILE, file);
	proto_close(&writer->out, start);
	return *id;
}

static uint64_t location_id(struct writer *writer, const struct profile_node *node)
{
	uint64_t function = function_id(writer, node);
	uint64_t *id = DICTIONARY_GET(&writer->locations, uint64_t, function, node->line);
	size_t location, line;

	if (*id)
		return *id;
	location = proto_open(&writer->out, PROFILE_LOCATION);
	proto_add_number(&writer->out, LOCATION_ID, *id = writer->locations.count);
	proto_add_number(&writer->out, LOCATION_MAPPING, 1);
	line = proto_open(&writer->out, LOCATION_LINE);
	proto_add_number(&writer->out, LINE_FUNCTION, function);
	proto_add_number(&writer->out, LINE_NUMBER, node->line);
	proto_close(&writer->out, line);
	proto_close(&writer->out, location);
	return *id;
}

/* One mapping that says that the names are all here, so that pprof looks for no binary. */
static void add_header(struct writer *writer, const struct weight *weight,
		       const struct analysis *analysis)
{
	uint64_t name, unit;
	size_t start;

	string_index(writer, "");
	name = string_index(writer, weight->name);
	unit = string_index(writer, weight->unit);
	start = proto_open(&writer->out, PROFILE_SAMPLE_TYPE);
	proto_add_number(&writer->out, TYPE_NAME, name);
	proto_add_number(&writer->out, TYPE_UNIT, unit);
	proto_close(&writer->out, start);
	start = proto_open(&writer->out, PROFILE_MAPPING);
	proto_add_number(&writer->out, MAPPING_ID, 1);
	proto_add_number(&writer->out, MAPPING_HAS_FUNCTIONS, 1);
	proto_add_number(&writer->out, MAPPING_HAS_FILES, 1);
	proto_add_number(&writer->out, MAPPING_HAS_LINES, 1);
	proto_close(&writer->out, start);
	proto_add_number(&writer->out, PROFILE_TIME, analysis->first_time);
	proto_add_number(&writer->out, PROFILE_DURATION,
			 analysis->last_time - analysis->first_time);
}

/* As with pprof's -diff_base, the baseline is negative and has a label, so shares are of it. */
static void add_sample(struct writer *writer, const struct profile_node *node,
		       const uint64_t *locations, bool is_baseline)
{
	uint64_t key = is_baseline ? string_index(writer, "pprof::base") : 0;
	uint64_t text = is_baseline ? string_index(writer, "true") : 0;
	size_t start = proto_open(&writer->out, PROFILE_SAMPLE);

	for (const struct profile_node *at = node; at; at = at->parent)
		proto_add_number(&writer->out, SAMPLE_LOCATION, locations[dictionary_index(at)]);
	proto_add_number(&writer->out, SAMPLE_VALUE, is_baseline ? -node->self_before : node->self);
	if (is_baseline) {
		size_t label = proto_open(&writer->out, SAMPLE_LABEL);

		proto_add_number(&writer->out, LABEL_KEY, key);
		proto_add_number(&writer->out, LABEL_TEXT, text);
		proto_close(&writer->out, label);
	}
	proto_close(&writer->out, start);
}

static void add_samples(struct writer *writer, const struct profile *profile)
{
	uint64_t *locations = xcalloc(profile->nodes.count + 1, sizeof(*locations));

	for (size_t i = 0; i < profile->nodes.count; i++) {
		const struct profile_node *node = profile->nodes.values[i];

		locations[i] = location_id(writer, node);
		if (node->self)
			add_sample(writer, node, locations, false);
		if (node->self_before)
			add_sample(writer, node, locations, true);
	}
	free(locations);
}

static char *add_gzip(struct buffer *out, const struct buffer *plain)
{
	const char *problem;

	if (plain->size > INT_MAX)
		return xstrdup(
			"the profile is over 2 GiB, which pprof cannot read; narrow it with --begin and --end");
	problem = ctf_compress(COMPRESS_GZIP, (struct ctf_bytes){ plain->data, plain->size }, out);
	return problem ? xstrdup(problem) : NULL;
}

static char *start(struct exporter *exporter)
{
	const char *problem = library_load(LIBRARY_Z);

	return problem ? xstrdup(problem) : profile_start(exporter);
}

static char *finish(struct exporter *exporter)
{
	struct profile profile = { .has_lines = true };
	char *error = profile_make(&profile, exporter);
	struct writer writer = { 0 };

	if (!error) {
		add_header(&writer, profile.weight, &exporter->analysis);
		add_samples(&writer, &profile);
		error = add_gzip(&exporter->out, &writer.out);
	}
	dictionary_free(&writer.strings);
	dictionary_free(&writer.functions);
	dictionary_free(&writer.locations);
	free(writer.out.data);
	profile_free(&profile);
	return error;
}

const struct export_format pprof_format = {
	.name = "pprof",
	.extensions = ".pprof .pb.gz ",
	.is_binary = true,
	.has_weight = true,
	.can_compare = true,
	.start = start,
	.finish = finish,
};
