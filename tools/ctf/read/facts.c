#include "tools/ctf/read/facts.h"

#include "tools/ctf/model/bits.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/ctf/read/images.h"

/* The reading of one file. A line is about the latest session, period or snapshot above it. */
struct reading {
	struct ctf_facts *facts;
	const struct ctf_trace *trace; /* NULL for the facts of folders */
	struct ctf_fact_reader line;
	struct ctf_recording *recording;
	struct ctf_period *period; /* NULL if another file has told of it already */
	int64_t snapshot_time;
	int64_t chunk;
	bool is_copy;
};

static const char *text_of(struct reading *reading, size_t index)
{
	return arena_strdup(&reading->facts->arena, reading->line.values[index]);
}

static void read_session(struct reading *reading)
{
	const char *id = reading->line.values[0];
	struct ctf_recording *recording =
		dictionary_get(&reading->facts->recordings, id, strlen(id), sizeof(*recording));

	if (!recording->name)
		recording->name = text_of(reading, 1);
	if (ctf_fact_number(&reading->line, 2) > recording->end)
		recording->end = ctf_fact_number(&reading->line, 2);
	recording->sections_before_recovery++;
	reading->recording = recording;
	reading->period = NULL;
}

static void read_chunk(struct reading *reading)
{
	struct ctf_recording *recording = reading->recording;
	int64_t number = reading->chunk = ctf_fact_number(&reading->line, 0);
	int64_t begin = ctf_fact_number(&reading->line, 1);

	if (!number)
		return;
	map_get(&recording->chunks, number);
	if (!recording->first_chunk || number < recording->first_chunk)
		recording->first_chunk = number;
	if (number > recording->last_chunk)
		recording->last_chunk = number;
	if (!recording->begin || begin < recording->begin)
		recording->begin = begin;
}

static void read_continued(struct reading *reading)
{
	if (reading->chunk > reading->recording->last_continued_chunk)
		reading->recording->last_continued_chunk = reading->chunk;
}

static void read_recovered(struct reading *reading)
{
	reading->recording->sections_before_recovery--;
	reading->recording->has_earlier_trace |= ctf_fact_number(&reading->line, 0) > 0;
}

static void read_omission(struct reading *reading)
{
	reading->recording->omission = reading->recording->omission ?: text_of(reading, 0);
}

static void read_sampled(struct reading *reading)
{
	reading->facts->has_sampled_heap = true;
}

static void read_period(struct reading *reading)
{
	int64_t serial = ctf_fact_number(&reading->line, 0);
	struct ctf_period *period =
		DICTIONARY_GET(&reading->recording->periods_by_serial, struct ctf_period, serial);

	reading->period = period->serial ? NULL : period;
	period->serial = serial;
	period->begin = ctf_fact_number(&reading->line, 1);
}

static void read_setting(struct reading *reading)
{
	if (reading->period)
		pairs_add(&reading->period->settings, reading->line.values[0],
			  reading->line.values[1]);
}

static void read_snapshot(struct reading *reading)
{
	reading->snapshot_time = ctf_fact_number(&reading->line, 0);
}

static void read_cause(struct reading *reading)
{
	const struct ctf_fact_reader *line = &reading->line;
	struct ctf_cause *cause = DICTIONARY_GET(
		&reading->recording->causes, struct ctf_cause, reading->snapshot_time,
		dictionary_hash(line->line, line->next - line->line));

	if (!cause->kind)
		*cause = (struct ctf_cause){ reading->snapshot_time,	    text_of(reading, 0),
					     ctf_fact_number(line, 1),	    text_of(reading, 2),
					     (int)ctf_fact_number(line, 3), text_of(reading, 4) };
}

static void read_process(struct reading *reading)
{
	static const char *const states[] = { [CTF_RUNNING] = "running",
					      [CTF_ENDED] = "ended",
					      [CTF_EXITED] = "exited",
					      [CTF_KILLED] = "killed" };
	const struct ctf_fact_reader *line = &reading->line;
	struct ctf_process_end *end =
		dictionary_get(&reading->facts->ends_by_image, line->values[0],
			       strlen(line->values[0]), sizeof(*end));

	if (!end->recording || ctf_fact_number(line, 2) > end->time) {
		end->recording = reading->recording;
		end->time = ctf_fact_number(line, 2);
	}
	if (*line->values[5] && (!end->title || ctf_fact_number(line, 2) == end->time))
		end->title = text_of(reading, 5);
	for (size_t state = end->state + 1; state < ARRAY_SIZE(states); state++) {
		if (strcmp(line->values[3], states[state]) == 0) {
			end->state = state;
			end->number = (int)(ctf_fact_number(line, 4) & 0xff);
		}
	}
	/* A merged trace makes one process of all the images that had one pid. */
	if (reading->trace && !ctf_metadata_env(reading->trace->metadata, "image_id")) {
		const struct ctf_process_end **latest =
			DICTIONARY_GET(&reading->facts->ends_by_pid, const struct ctf_process_end *,
				       reading->trace->index, ctf_fact_number(line, 1));

		if (!*latest || end->time > (*latest)->time ||
		    (!(*latest)->time && end->state > (*latest)->state))
			*latest = end;
	}
}

static struct ctf_scan *scan_of(struct reading *reading)
{
	const char *image = reading->line.values[0];

	return DICTIONARY_GET(&reading->facts->scans, struct ctf_scan,
			      dictionary_hash(image, strlen(image)),
			      ctf_fact_number(&reading->line, 1));
}

static void read_heap(struct reading *reading)
{
	struct ctf_scan *scan = scan_of(reading);

	scan->heaps = arena_extend(&reading->facts->arena, scan->heaps, scan->heap_count,
				   sizeof(*scan->heaps));
	scan->heaps[scan->heap_count++] = text_of(reading, 2);
}

/* It comes last, so a scan that was stored only in part is never used. */
static void read_scan(struct reading *reading)
{
	const char *image = reading->line.values[0];
	struct ctf_process_end *end =
		dictionary_get(&reading->facts->ends_by_image, image, strlen(image), sizeof(*end));
	struct ctf_scan *scan = scan_of(reading);

	scan->time = ctf_fact_number(&reading->line, 2);
	scan->note = text_of(reading, 3);
	end->recording = end->recording ?: reading->recording;
	if (!end->scan || scan->time > end->scan->time)
		end->scan = scan;
}

static void read_scanning(struct reading *reading)
{
	reading->facts->was_scan_asked = true;
}

static void read_untraced(struct reading *reading)
{
	reading->facts->untraced = text_of(reading, 0);
}

static void read_copy(struct reading *reading)
{
	const struct ctf_fact_reader *line = &reading->line;
	struct ctf_selection *selection =
		dictionary_get(&reading->facts->selections, line->line, line->next - line->line,
			       sizeof(*selection));

	reading->is_copy = true;
	if (!selection->patterns)
		*selection = (struct ctf_selection){ text_of(reading, 0), text_of(reading, 1),
						     ctf_fact_number(line, 2) };
}

static void read_file(struct ctf_facts *facts, const struct ctf_trace *trace,
		      const struct buffer *lines)
{
	static const struct {
		const char *kind;
		void (*read)(struct reading *reading);
	} about_session[] = {
		{ "chunk", read_chunk },       { "continued", read_continued },
		{ "period", read_period },     { "setting", read_setting },
		{ "snapshot", read_snapshot }, { "cause", read_cause },
		{ "process", read_process },   { "recovered", read_recovered },
		{ "omission", read_omission }, { "sampled", read_sampled },
		{ "scanning", read_scanning }, { "heap", read_heap },
		{ "scan", read_scan },	       { "untraced", read_untraced },
	};
	struct reading reading = { facts, trace, .line = ctf_fact_reader_of(lines) };

	while (ctf_fact_next(&reading.line)) {
		if (ctf_fact_is(&reading.line, "session"))
			read_session(&reading);
		else if (ctf_fact_is(&reading.line, "copy"))
			read_copy(&reading);
		for (size_t i = 0; reading.recording && i < ARRAY_SIZE(about_session); i++) {
			if (ctf_fact_is(&reading.line, about_session[i].kind))
				about_session[i].read(&reading);
		}
	}
	if (trace)
		facts->traces[trace->index] =
			(struct ctf_trace_facts){ reading.recording,
						  reading.chunk && !reading.is_copy };
	free(reading.line.text.data);
}

static int compare_periods(const void *one, const void *other)
{
	return ctf_compare((*(struct ctf_period *const *)one)->serial,
			   (*(struct ctf_period *const *)other)->serial);
}

/* Keeps the periods from the first to the last in which the traces could get events. */
static void finish_recording(struct ctf_facts *facts, struct ctf_recording *recording)
{
	size_t count = recording->periods_by_serial.count;
	struct ctf_period **periods;
	size_t first = 0;

	if (!count)
		return;
	periods = arena_copy(&facts->arena, recording->periods_by_serial.values,
			     count * sizeof(void *));
	qsort(periods, count, sizeof(void *), compare_periods);
	/* The first chunk is begun before the session starts, and again by a daemon that resumes.
	 */
	if (recording->first_chunk <= 1)
		recording->begin = 0;
	for (size_t i = 0; i < count; i++) {
		periods[i]->end = i + 1 < count ? periods[i + 1]->begin : recording->end;
		if (periods[i]->end < periods[i]->begin)
			periods[i]->end = periods[i]->begin;
		recording->lacks_periods |=
			periods[i]->begin > recording->begin &&
			periods[i]->serial - 1 != (i ? periods[i - 1]->serial : 0);
	}
	recording->has_stopped = !periods[count - 1]->settings.count;
	while (count && !periods[count - 1]->settings.count)
		recording->end = periods[--count]->begin;
	while (first + 1 < count &&
	       (!periods[first]->settings.count || periods[first]->end <= recording->begin))
		first++;
	recording->periods = periods + first;
	recording->period_count = count - first;
	if (!count)
		return;
	if (periods[first]->begin < recording->begin && recording->begin < periods[first]->end)
		periods[first]->begin = recording->begin;
	recording->begin = periods[first]->begin;
}

static const char *image_id_of(const struct ctf_trace *trace)
{
	return trace->metadata ? ctf_metadata_env_text(trace->metadata, "image_id") : NULL;
}

/* Each writer of an image may know something of its end that the others do not. */
static void join_ends(struct ctf_facts *facts, const struct ctf_trace *trace)
{
	const char *own_id = image_id_of(trace), *id = image_id_of(ctf_primary_trace(trace));
	const struct ctf_process_end *own =
		own_id ? dictionary_find(&facts->ends_by_image, own_id, strlen(own_id)) : NULL;
	struct ctf_process_end *end;

	if (!own)
		return;
	end = dictionary_get(&facts->ends_by_image, id, strlen(id), sizeof(*end));
	if (!end->recording || own->time > end->time) {
		end->recording = own->recording;
		end->time = own->time;
	}
	end->title = end->title ?: own->title;
	if (own->scan && (!end->scan || own->scan->time > end->scan->time))
		end->scan = own->scan;
	if (own->state > end->state) {
		end->state = own->state;
		end->number = own->number;
	}
}

void ctf_facts_read(struct ctf_facts *facts, const struct ctf_trace_set *set)
{
	facts->traces = arena_alloc(&facts->arena, (set->count + 1) * sizeof(*facts->traces));
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata)
			read_file(facts, set->traces[i], &set->traces[i]->facts);
	}
	read_file(facts, NULL, &set->folder_facts);
	for (size_t i = 0; i < set->count; i++)
		join_ends(facts, set->traces[i]);
	for (size_t i = 0; i < facts->recordings.count; i++)
		finish_recording(facts, facts->recordings.values[i]);
}

void ctf_facts_free(struct ctf_facts *facts)
{
	for (size_t i = 0; i < facts->recordings.count; i++) {
		struct ctf_recording *recording = facts->recordings.values[i];
		struct dictionary *periods = &recording->periods_by_serial;

		for (size_t j = 0; j < periods->count; j++)
			pairs_free(&((struct ctf_period *)periods->values[j])->settings);
		dictionary_free(periods);
		dictionary_free(&recording->causes);
		map_free(&recording->chunks);
	}
	dictionary_free(&facts->recordings);
	dictionary_free(&facts->selections);
	dictionary_free(&facts->ends_by_image);
	dictionary_free(&facts->ends_by_pid);
	dictionary_free(&facts->scans);
	arena_free(&facts->arena);
}

const struct ctf_process_end *ctf_facts_end_of(const struct ctf_facts *facts,
					       const struct ctf_trace *trace, int64_t pid)
{
	const char *image_id = image_id_of(ctf_primary_trace(trace));
	const struct ctf_process_end **latest;

	if (image_id)
		return dictionary_find(&facts->ends_by_image, image_id, strlen(image_id));
	latest = DICTIONARY_FIND(&facts->ends_by_pid, trace->index, pid);
	return latest ? *latest : NULL;
}
