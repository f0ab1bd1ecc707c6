#include "tools/convert/copy-facts.h"

#include <sys/stat.h>
#include <uuid/uuid.h>

#include "tools/common/io.h"
#include "tools/common/listing.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/ctf/read/flaws.h"
#include "tools/ctf/read/parts.h"

#define OF_ORIGINAL "in the original of this copy, "

static const char *filter_to_show(const struct copy_facts *facts, const char *filter)
{
	return filter && *filter && facts->options->packets.encryption ? CTF_HIDDEN_FILTER : filter;
}

/* It frees `parts`, which are those of the originals. */
static void add_selection(struct buffer *out, const struct copy_facts *facts,
			  struct dictionary *parts)
{
	const struct pattern_list *patterns = &facts->selection->patterns;
	struct buffer text = { 0 };

	for (size_t i = 0; i < patterns->count; i++) {
		buffer_add_text(&text, i ? "," : "");
		buffer_add_text(&text, patterns->items[i].excludes ? "!" : "");
		buffer_add_text(&text, patterns->items[i].text);
	}
	buffer_add_byte(&text, '\0');
	ctf_fact_add(out, "copy", "ssn", text.data, filter_to_show(facts, facts->options->filter),
		     (int64_t)(facts->options->range.begin != INT64_MIN ||
			       facts->options->range.end != INT64_MAX));
	ctf_parts_describe_copy(out, parts, facts->options->range, text.data);
	dictionary_free(parts);
	free(text.data);
}

/* Returns false, and adds nothing, if the line holds for the copy as it is. */
static bool add_changed(struct buffer *out, const struct copy_facts *facts,
			const struct ctf_fact_reader *line)
{
	const char *const *values = line->values;
	int64_t end = facts->options->range.end;

	if (ctf_fact_is(line, "session") && ctf_fact_number(line, 2) > end)
		ctf_fact_add(out, "session", "ssn", values[0], values[1], end);
	else if (ctf_fact_is(line, "process") && end != INT64_MAX && !ctf_fact_number(line, 2))
		ctf_fact_add(out, "process", "ssns", values[0], values[1], (int64_t)0, "running");
	else if (ctf_fact_is(line, "process") && ctf_fact_number(line, 2) > end)
		ctf_fact_add(out, "process", "ssns", values[0], values[1], end, "running");
	else if (ctf_fact_is(line, "setting") && strcmp(values[0], "filter") == 0)
		ctf_fact_add(out, "setting", "ss", "filter", filter_to_show(facts, values[1]));
	else if (ctf_fact_is(line, "copy"))
		ctf_fact_add(out, "copy", "sss", values[0], filter_to_show(facts, values[1]),
			     values[2]);
	else
		return ctf_fact_is(line, "stream") || ctf_fact_is(line, "trace") ||
		       ctf_fact_is(line, "flaw") || ctf_fact_is(line, "part");
	return true;
}

static void add_original(struct buffer *out, const struct copy_facts *facts,
			 const struct buffer *lines)
{
	struct ctf_fact_reader line = ctf_fact_reader_of(lines);
	bool is_too_late = false;

	while (ctf_fact_next(&line)) {
		if (!ctf_fact_is(&line, "setting"))
			is_too_late = ctf_fact_is(&line, "period") &&
				      ctf_fact_number(&line, 1) > facts->options->range.end;
		if (!is_too_late && !add_changed(out, facts, &line))
			buffer_add(out, line.line, line.next - line.line);
	}
	free(line.text.data);
}

static void add_streams(struct buffer *out, int directory)
{
	struct listing files = listing_open(directory, ".");
	struct stat status;

	for (int i = 0; i < files.count; i++) {
		const char *name = listing_name(&files, i);

		if (strcmp(name, "metadata") != 0 && fstatat(files.fd, name, &status, 0) == 0)
			ctf_fact_add(out, "stream", "sn", name, (int64_t)status.st_size);
	}
	listing_close(&files);
}

/* A missing chunk still shows in the copy, and so do repeated events unless it merges them. */
static void add_flaws(struct buffer *out, const struct copy_facts *facts,
		      const struct ctf_trace_set *set)
{
	struct ctf_facts known = { 0 };
	struct ctf_flaws flaws = { 0 };

	ctf_facts_read(&known, set);
	ctf_flaws_find(&flaws, set, &known);
	for (const struct ctf_flaw *flaw = flaws.items; flaw && flaw < flaws.items + flaws.count;
	     flaw++) {
		bool is_inherited = strncmp(flaw->message, OF_ORIGINAL, strlen(OF_ORIGINAL)) == 0;
		char *message = xformat("%s%s", is_inherited ? "" : OF_ORIGINAL, flaw->message);

		if (flaw->kind != CTF_MISSING_CHUNK &&
		    (flaw->kind != CTF_REPEATED || is_inherited || facts->options->merges))
			ctf_fact_add(out, "flaw", "ss", ctf_flaw_kind_name(flaw->kind), message);
		free(message);
	}
	ctf_flaws_free(&flaws);
	ctf_facts_free(&known);
}

static int store(int directory, struct buffer *lines)
{
	int result = replace_file(directory, CTF_FACTS_NAME, lines->data, lines->size);

	free(lines->data);
	return result;
}

int copy_facts_store_trace(struct copy_facts *facts, const struct ctf_trace *original,
			   int directory, const char *name, const uint8_t *uuid)
{
	struct buffer lines = { 0 };
	struct dictionary parts = { 0 };
	char text[UUID_STR_LEN];

	uuid_unparse_lower(uuid, text);
	ctf_fact_add(&facts->traces, "trace", "ss", text, name);
	ctf_parts_add_trace(&parts, original);
	add_selection(&lines, facts, &parts);
	add_original(&lines, facts, &original->facts);
	add_streams(&lines, directory);
	return store(directory, &lines);
}

/* It has the facts of all the traces, since those that the selection left empty are not written. */
int copy_facts_store_all(struct copy_facts *facts, const struct ctf_trace_set *set, int directory,
			 bool is_trace)
{
	struct buffer lines = facts->traces;
	struct dictionary parts = { 0 };

	facts->traces = (struct buffer){ 0 };
	ctf_parts_add_set(&parts, set);
	add_selection(&lines, facts, &parts);
	for (size_t i = 0; i < set->count; i++)
		add_original(&lines, facts, &set->traces[i]->facts);
	add_original(&lines, facts, &set->folder_facts);
	add_flaws(&lines, facts, set);
	if (is_trace)
		add_streams(&lines, directory);
	return store(directory, &lines);
}
