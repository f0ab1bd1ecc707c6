#include "tools/ctf/read/flaws.h"

#include <inttypes.h>
#include <uuid/uuid.h>

#include "tools/common/units.h"
#include "tools/ctf/model/bits.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/ctf/read/repeats.h"

const char *ctf_flaw_kind_name(enum ctf_flaw_kind kind)
{
	static const char *const names[] = { [CTF_MISSING_CHUNK] = "chunk",
					     [CTF_MISSING_TRACE] = "trace",
					     [CTF_MISSING_STREAM] = "stream",
					     [CTF_REPEATED] = "repeated" };

	return names[kind];
}

void ctf_flaws_add(struct ctf_flaws *flaws, enum ctf_flaw_kind kind, char *message)
{
	const char *kept = dictionary_intern(&flaws->messages, message, strlen(message));

	free(message);
	if (flaws->messages.count == flaws->count)
		return;
	flaws->items = arena_extend(&flaws->messages.arena, flaws->items, flaws->count,
				    sizeof(*flaws->items));
	flaws->items[flaws->count++] = (struct ctf_flaw){ kind, kept };
}

static int compare_numbers(const void *one, const void *other)
{
	return ctf_compare(*(const uint64_t *)one, *(const uint64_t *)other);
}

static void find_missing_chunks(struct ctf_flaws *flaws, const struct ctf_recording *recording)
{
	uint64_t *numbers = xcalloc(recording->chunks.count + 1, sizeof(*numbers));
	size_t count = 1;
	const void *chunk;

	MAP_FOR_EACH(chunk, &recording->chunks)
		numbers[count++] = map_key(chunk);
	qsort(numbers, count, sizeof(*numbers), compare_numbers);
	for (size_t i = 1; i < count; i++) {
		uint64_t first = numbers[i - 1] + 1;
		uint64_t last = numbers[i] - 1;

		if (first == last)
			ctf_flaws_add(flaws, CTF_MISSING_CHUNK,
				      xformat("chunk %" PRIu64 " of session \"%s\" is missing",
					      first, recording->name));
		else if (first < last)
			ctf_flaws_add(flaws, CTF_MISSING_CHUNK,
				      xformat("chunks %" PRIu64 " to %" PRIu64
					      " of session \"%s\" are missing",
					      first, last, recording->name));
	}
	if (recording->last_chunk && recording->last_continued_chunk == recording->last_chunk)
		ctf_flaws_add(flaws, CTF_MISSING_CHUNK,
			      xformat("session \"%s\" went on after chunk %" PRId64
				      ", and any later chunk is missing",
				      recording->name, recording->last_chunk));
	if (recording->has_earlier_trace && !recording->sections_before_recovery)
		ctf_flaws_add(
			flaws, CTF_MISSING_CHUNK,
			xformat("what session \"%s\" had stored before it was recovered is missing",
				recording->name));
	free(numbers);
}

static bool has_key(const struct dictionary *dictionary, const char *key)
{
	return dictionary_find(dictionary, key, strlen(key));
}

/* A trace whose metadata cannot be read is a fault, and is known only by its name. */
static void find_missing_traces(struct ctf_flaws *flaws, const struct ctf_trace_set *set)
{
	struct ctf_fact_reader line = ctf_fact_reader_of(&set->folder_facts);
	struct dictionary present = { 0 };

	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_trace *trace = set->traces[i];
		const char *key = basename(trace->path);
		char uuid[UUID_STR_LEN];

		if (trace->metadata) {
			uuid_unparse_lower(trace->metadata->uuid, uuid);
			key = uuid;
		}
		dictionary_intern(&present, key, strlen(key));
	}
	while (ctf_fact_next(&line)) {
		if (ctf_fact_is(&line, "trace") && !has_key(&present, line.values[0]) &&
		    !has_key(&present, line.values[1]))
			ctf_flaws_add(flaws, CTF_MISSING_TRACE,
				      xformat("the trace of %s is missing", line.values[1]));
	}
	dictionary_free(&present);
	free(line.text.data);
}

static void find_missing_streams(struct ctf_flaws *flaws, const struct ctf_trace *trace)
{
	struct ctf_fact_reader line = ctf_fact_reader_of(&trace->facts);
	struct dictionary lacking = { 0 };
	struct size {
		uint64_t written;
		const struct ctf_file *file;
	} * size;

	while (ctf_fact_next(&line)) {
		if (!ctf_fact_is(&line, "stream"))
			continue;
		size = dictionary_get(&lacking, line.values[0], strlen(line.values[0]),
				      sizeof(*size));
		size->written = ctf_fact_number(&line, 1);
	}
	for (size_t i = 0; i < trace->file_count; i++) {
		const char *name = basename(trace->files[i].path);

		if ((size = dictionary_find(&lacking, name, strlen(name))))
			size->file = &trace->files[i];
	}
	for (size_t i = 0; i < lacking.count; i++) {
		size = lacking.values[i];
		if (!size->file)
			ctf_flaws_add(flaws, CTF_MISSING_STREAM,
				      xformat("the stream %s/%s is missing", trace->path,
					      dictionary_key(size)));
		else if (size->file->size < size->written)
			ctf_flaws_add(flaws, CTF_MISSING_STREAM,
				      xformat("%s of the stream %s are missing",
					      format_size(size->written - size->file->size).text,
					      size->file->path));
	}
	dictionary_free(&lacking);
	free(line.text.data);
}

/* A copy no longer shows what its original lacked, so `convert` writes that down. */
static void find_inherited(struct ctf_flaws *flaws, const struct buffer *lines)
{
	struct ctf_fact_reader line = ctf_fact_reader_of(lines);

	while (ctf_fact_next(&line)) {
		for (int kind = 0; ctf_fact_is(&line, "flaw") && kind <= CTF_REPEATED; kind++) {
			if (strcmp(line.values[0], ctf_flaw_kind_name(kind)) == 0)
				ctf_flaws_add(flaws, kind, xstrdup(line.values[1]));
		}
	}
	free(line.text.data);
}

static void add_repeat(void *context, const struct ctf_trace *one, const struct ctf_trace *other,
		       uint64_t count)
{
	struct ctf_flaws *flaws = context;

	flaws->repeated_events += count;
	ctf_flaws_add(
		flaws, CTF_REPEATED,
		count ? xformat("%s %s given twice, in %s and in %s", format_count(count).text,
				plural(count, "event is", "events are"), one->path, other->path) :
			xformat("two sessions recorded one process at once, so an event that "
				"both chose is given twice, in %s and in %s",
				one->path, other->path));
}

void ctf_flaws_find(struct ctf_flaws *flaws, const struct ctf_trace_set *set,
		    const struct ctf_facts *facts)
{
	for (size_t i = 0; i < facts->recordings.count; i++)
		find_missing_chunks(flaws, facts->recordings.values[i]);
	find_missing_traces(flaws, set);
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata)
			find_missing_streams(flaws, set->traces[i]);
		find_inherited(flaws, &set->traces[i]->facts);
	}
	find_inherited(flaws, &set->folder_facts);
	ctf_find_repeats(set, facts, add_repeat, flaws);
}
