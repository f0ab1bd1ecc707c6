/* lttctf check: goes through every event, and says what is there, lost and wrong. */
#include <errno.h>
#include <inttypes.h>

#include "tools/common/progress.h"
#include "tools/common/quote.h"
#include "tools/common/units.h"
#include "tools/ctl/cli/arguments.h"
#include "tools/ctl/commands.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/text/format.h"

static const char help[] =
	"Usage: lttctf check [OPTION]... TRACE...\n"
	"\n"
	"Goes through every packet and event of the CTF 1.8 traces in or under these directories.\n"
	"Says what is there, what was lost, and the file and offset of each fault.\n"
	"\n"
	"      --json              the same as one object\n"
	"      --key-file FILE     the key of an encrypted trace\n"
	"  -h, --help              show this text\n"
	"\n"
	"Exits with 1 if there is a fault. Lost events are not one.\n"
	"\n"
	"Example:\n"
	"  lttctf check trace\n";

static const struct option options[] = { { "json", no_argument, NULL, OPTION_JSON },
					 READING_OPTIONS,
					 { 0 } };

struct name_count {
	const char *name;
	uint64_t count;
};

struct census {
	struct name_count *names;
	size_t name_count;
	size_t capacity;
	uint64_t events;
	uint64_t packets;
	uint64_t bytes_done;
	struct ctf_pool pool;
	struct progress progress;
};

static void check_stream(struct census *census, struct reading *reading, struct ctf_stream *stream,
			 uint64_t *counts)
{
	for (const struct ctf_item *item; (item = ctf_stream_next(stream))->kind != CTF_ITEM_END;) {
		if (item->kind == CTF_ITEM_EVENT)
			counts[item->event->index]++;
		else
			reading_note(reading, item);
		ctf_stream_skim(stream, counts);
		if (progress_is_due(&census->progress))
			progress_show(&census->progress,
				      census->bytes_done + ctf_stream_progress(stream));
	}
	census->packets += stream->packet_count;
	census->bytes_done += stream->packet.file.size;
}

static void check_trace(struct census *census, struct reading *reading,
			const struct ctf_trace *trace)
{
	const struct ctf_metadata *metadata = trace->metadata;
	uint64_t *counts;

	if (trace->fault.message)
		reading_note(reading, &(struct ctf_item){ CTF_ITEM_FAULT, .fault = trace->fault });
	if (!metadata)
		return;
	counts = xcalloc(metadata->event_count, sizeof(*counts));
	for (size_t i = 0; i < trace->file_count; i++) {
		struct ctf_stream stream;

		ctf_stream_open(&stream, trace, i, &census->pool);
		check_stream(census, reading, &stream, counts);
		ctf_stream_close(&stream);
	}
	for (size_t i = 0; i < metadata->event_count; i++) {
		if (!counts[i])
			continue;
		census->names = xgrow(census->names, &census->capacity, census->name_count + 1,
				      sizeof(*census->names));
		census->names[census->name_count++] =
			(struct name_count){ metadata->events[i].class.name, counts[i] };
		census->events += counts[i];
	}
	free(counts);
}

static int by_name(const void *one, const void *other)
{
	return strcmp(((const struct name_count *)one)->name,
		      ((const struct name_count *)other)->name);
}

static int most_first(const void *one, const void *other)
{
	uint64_t a = ((const struct name_count *)one)->count;
	uint64_t b = ((const struct name_count *)other)->count;

	return a == b ? by_name(one, other) : a < b ? 1 : -1;
}

/* A name may be declared in many traces, and more than once in each. */
static void join_names(struct census *census)
{
	struct name_count *names = census->names;
	size_t last = 0;

	if (!names)
		return;
	qsort(names, census->name_count, sizeof(*names), by_name);
	for (size_t i = 1; i < census->name_count; i++) {
		if (by_name(&names[last], &names[i]) == 0)
			names[last].count += names[i].count;
		else
			names[++last] = names[i];
	}
	census->name_count = last + 1;
	qsort(names, census->name_count, sizeof(*names), most_first);
}

static void print_json_string(const char *before, const char *text)
{
	struct buffer quoted = { 0 };

	format_json_string(&quoted, text);
	printf("%s%.*s", before, (int)quoted.size, quoted.data);
	free(quoted.data);
}

static void print_json(const struct census *census, const struct reading *reading)
{
	printf("{\"valid\":%s,\"events\":%" PRIu64 ",\"lost\":%" PRIu64 ",\"overwritten\":%" PRIu64
	       ",\"missing_packets\":%" PRIu64
	       ",\"traces\":%zu,\"streams\":%zu,\"packets\":%" PRIu64 ",\"bytes\":%" PRIu64
	       ",\"events_by_name\":{",
	       reading->fault_count ? "false" : "true", census->events, reading->loss.discarded,
	       reading->loss.overwritten, reading->loss.packets, reading->set.count,
	       reading->set.stream_count, census->packets, reading->set.stream_bytes);
	for (size_t i = 0; i < census->name_count; i++) {
		print_json_string(i ? "," : "", census->names[i].name);
		printf(":%" PRIu64, census->names[i].count);
	}
	printf("},\"fault_count\":%" PRIu64 ",\"faults\":[", reading->fault_count);
	for (size_t i = 0; i < reading->kept_faults; i++) {
		const struct ctf_fault *fault = &reading->faults[i];

		print_json_string(i ? ",{\"file\":" : "{\"file\":", fault->path);
		printf(",\"offset\":%" PRIu64, fault->offset);
		if (fault->line)
			printf(",\"line\":%u", fault->line);
		print_json_string(",\"message\":", fault->message);
		putchar('}');
	}
	puts("]}");
}

static void print_count(const char *before, uint64_t count, const char *one, const char *many)
{
	printf("%s%s %s", before, format_count(count).text, plural(count, one, many));
}

/* The verdict comes last, where it stays on the screen. */
static void print_summary(const struct census *census, const struct reading *reading)
{
	int width = census->names ? (int)strlen(format_count(census->names[0].count).text) : 0;

	for (size_t i = 0; i < census->name_count; i++) {
		char *name = quote_for_terminal(census->names[i].name);

		printf("%*s  %s\n", width, format_count(census->names[i].count).text, name);
		free(name);
	}
	print_count("", census->events, "event", "events");
	print_count(" in ", reading->set.count, "trace", "traces");
	print_count(" (", reading->set.stream_count, "stream", "streams");
	print_count(", ", census->packets, "packet", "packets");
	printf(", %s), %s lost", format_size(reading->set.stream_bytes).text,
	       format_count(reading->loss.discarded).text);
	if (reading->loss.overwritten)
		printf(", %s overwritten", format_count(reading->loss.overwritten).text);
	if (reading->loss.packets)
		print_count(", ", reading->loss.packets, "packet missing", "packets missing");
	print_count(", ", reading->fault_count, "fault", "faults");
	putchar('\n');
}

static int check(void *own, struct reading *reading)
{
	struct census census = { .progress =
					 progress_start("checking", reading->set.stream_bytes) };
	int status;

	(void)own;
	for (size_t i = 0; i < reading->set.count; i++)
		check_trace(&census, reading, reading->set.traces[i]);
	progress_clear(&census.progress);
	join_names(&census);
	(reading->wants_json ? print_json : print_summary)(&census, reading);
	status = output_status(fflush(stdout) || ferror(stdout) ? errno : 0);
	free(census.names);
	free(census.pool.values);
	return reading_say_faults(reading) ?: status;
}

int command_check(int argc, char **argv)
{
	static const struct reading_command command = { "check", help, ":h", options,
							.run = check };

	return reading_main(&command, NULL, argc, argv);
}
