#include "tools/ctf/read/parts.h"

#include "tools/ctf/model/fact-line.h"

static void add_part(struct dictionary *parts, const char *chunk, struct ctf_range range,
		     const char *patterns)
{
	struct buffer key = { 0 };
	struct ctf_part *part;

	buffer_add(&key, chunk, strlen(chunk) + 1);
	buffer_add(&key, patterns, strlen(patterns) + 1);
	buffer_add(&key, &range, sizeof(range));
	part = dictionary_get(parts, key.data, key.size, sizeof(*part));
	*part = (struct ctf_part){ dictionary_key(part), range,
				   dictionary_key(part) + strlen(chunk) + 1 };
	free(key.data);
}

/* Returns whether there were any. */
static bool add_listed_parts(struct dictionary *parts, const struct buffer *lines)
{
	struct ctf_fact_reader line = ctf_fact_reader_of(lines);
	bool has_any = false;

	while (ctf_fact_next(&line)) {
		if (!ctf_fact_is(&line, "part"))
			continue;
		add_part(parts, line.values[0],
			 (struct ctf_range){ ctf_fact_number(&line, 1) ?: INT64_MIN,
					     ctf_fact_number(&line, 2) ?: INT64_MAX },
			 line.values[3]);
		has_any = true;
	}
	free(line.text.data);
	return has_any;
}

/* The caller frees the text. */
static char *chunk_of(const struct buffer *lines)
{
	struct ctf_fact_reader line = ctf_fact_reader_of(lines);
	char *session = NULL;
	char *chunk = NULL;

	while (!chunk && ctf_fact_next(&line)) {
		if (!session && ctf_fact_is(&line, "session"))
			session = xstrdup(line.values[0]);
		else if (session && ctf_fact_is(&line, "chunk"))
			chunk = xformat("%s/%s", session, line.values[0]);
	}
	chunk = chunk ?: xstrdup(session ?: "");
	free(session);
	free(line.text.data);
	return chunk;
}

void ctf_parts_add_trace(struct dictionary *parts, const struct ctf_trace *trace)
{
	if (trace->metadata && !add_listed_parts(parts, &trace->facts)) {
		char *chunk = chunk_of(&trace->facts);

		add_part(parts, chunk, CTF_ALL_TIME, "");
		free(chunk);
	}
}

void ctf_parts_add_set(struct dictionary *parts, const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		ctf_parts_add_trace(parts, set->traces[i]);
	/* Only the folder of a copy tells of the traces that its selection left empty. */
	add_listed_parts(parts, &set->folder_facts);
}

static struct ctf_range overlap(struct ctf_range one, struct ctf_range other)
{
	return (struct ctf_range){ one.begin > other.begin ? one.begin : other.begin,
				   one.end < other.end ? one.end : other.end };
}

void ctf_parts_describe_copy(struct buffer *out, const struct dictionary *parts,
			     struct ctf_range range, const char *patterns)
{
	for (size_t i = 0; i < parts->count; i++) {
		const struct ctf_part *part = parts->values[i];
		struct ctf_range kept = overlap(part->range, range);
		char *all = xformat("%s%s%s", part->patterns, patterns, *patterns ? "\n" : "");

		ctf_fact_add(out, "part", "snns", part->chunk, kept.begin > 0 ? kept.begin : 0,
			     kept.end > 0 && kept.end != INT64_MAX ? kept.end : 0, all);
		free(all);
	}
}

struct ctf_range ctf_parts_limit_range(const struct ctf_trace_set *set, struct ctf_range range)
{
	struct ctf_range covered = { INT64_MAX, INT64_MIN };
	struct dictionary parts = { 0 };

	ctf_parts_add_set(&parts, set);
	for (size_t i = 0; i < parts.count; i++) {
		const struct ctf_part *part = parts.values[i];

		if (part->range.begin < covered.begin)
			covered.begin = part->range.begin;
		if (part->range.end > covered.end)
			covered.end = part->range.end;
	}
	dictionary_free(&parts);
	covered = overlap(covered, range);
	return covered.begin <= covered.end ? covered : range;
}
