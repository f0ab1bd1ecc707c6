/* lttctf watch: events as they happen. */
#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctl/live/source.h"
#include "tools/ctl/trace/trace-input.h"
#include "tools/print/json-event.h"
#include "tools/print/text.h"

struct watcher {
	struct live_source source;
	bool wants_json;
	struct lines lines;
	uint64_t losses_reported;
};

struct watched_set {
	struct watcher *watcher;
	struct feed_set *set;
	struct stack_texts stacks;
	struct class_cache json_classes;
	struct text_printer printer;
};

static void open_set(void *context, struct feed_set *set)
{
	struct watched_set *own = xcalloc(1, sizeof(*own));

	own->watcher = context;
	own->set = set;
	text_printer_start(&own->printer, &own->watcher->lines, &set->selection, &set->traces,
			   terminal_has_colour());
	own->printer.stacks = &own->stacks;
	own->printer.keeps_calls = true;
	set->state = own;
	set->symbols = &own->stacks.symbols;
}

static void close_set(void *context, struct feed_set *set)
{
	struct watched_set *own = set->state;

	(void)context;
	text_printer_finish(&own->printer);
	class_cache_free(&own->json_classes);
	stack_texts_finish(&own->stacks);
	free(own);
}

/* Losses are told by the daemon's total, which also has those that are in no stream. */
static void take(void *state, struct stream_state *stream, const struct ctf_item *item)
{
	struct watched_set *own = state;
	struct lines *lines = &own->watcher->lines;

	(void)stream;
	if (item->kind != CTF_ITEM_EVENT) {
		span_abandon_at_gap(&own->printer.pairer, item);
		selection_takes(&own->set->selection, item);
	} else if (feed_item_is_of_journal(item)) {
		return;
	} else if (!own->watcher->wants_json) {
		text_print(&own->printer, item);
	} else if (selection_takes(&own->set->selection, item)) {
		json_add_event(&lines->text, &own->json_classes, item);
	}
	lines_tend(lines);
}

/* Returns the errno value of a write that failed, or 0. */
static int write_lines(struct watcher *watcher)
{
	uint64_t lost = watcher->source.feed.lost - watcher->losses_reported;
	struct pairs warnings = { 0 };

	lines_flush(&watcher->lines);
	watcher->losses_reported += lost;
	if (lost)
		say("%s %s too fast to be shown; a session's trace is not affected",
		    format_count(lost).text, plural(lost, "event came", "events came"));
	feed_add_request_warnings(&watcher->source.feed, &warnings);
	live_source_warn(&watcher->source, &warnings);
	return watcher->lines.error;
}

static int watch(const struct arguments *arguments)
{
	static const struct feed_listener listener = { open_set, close_set, .take = take };
	struct watcher watcher = { .source.session_buffer_size = "1M",
				   .source.feed = { &listener, .context = &watcher },
				   .wants_json = pairs_find(&arguments->options, "json") };
	struct live_source *source = &watcher.source;
	bool goes_on = !live_source_start(source, arguments);
	int error = 0;
	int status;

	if (source->recorder)
		live_source_catch_signals(source);
	while (goes_on && !error) {
		goes_on = live_source_wait(source, -1);
		error = write_lines(&watcher);
	}
	status = live_source_finish(source);
	lines_finish(&watcher.lines);
	return output_status(error) ?: status;
}

/* clang-format off */
const struct command_spec watch_command = {
	.name = "watch",
	.summary = "show events as they happen",
	.usage = "lttctf watch [OPTION]...\n"
		 "lttctf watch [OPTION]... -- PROGRAM [ARG]...\n"
		 "lttctf watch [OPTION]... -p PID[,PID]...",
	.description =
		"Shows what the current session records, as it happens, until Ctrl-C or the session's end. With\n"
		"no session that has rules it shows the events of this user's programs by itself. It has\n"
		"buffers of its own, so a slow terminal holds up no program and takes nothing from a trace.\n"
		"With PROGRAM or -p it shows what `record` would store.",
	.options = OPTIONS(
		OPTION("event", 'e', "PATTERN", "only these events", COMPLETE_PATTERN),
		OPTION("json", 0, NULL, "one object for each event"),
		LIVE_OPTIONS),
	.example = "lttctf watch -e 'app:*'",
	.program = PROGRAM_AFTER_DASHES,
	.run = CODE(watch),
};
/* clang-format on */
