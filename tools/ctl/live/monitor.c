#include "tools/ctl/live/monitor.h"

#include "tools/common/message.h"
#include "tools/common/units.h"

#define MOST_ROWS 1000000

int monitor_start(struct monitor *monitor, const struct arguments *arguments, size_t max_rows)
{
	const char *given = pairs_find(&arguments->options, "max-rows");
	struct live_source *source = &monitor->source;
	uint64_t count = max_rows;
	bool is_valid = !given || (parse_count(given, MOST_ROWS, &count) && count);

	figures_start(&monitor->figures, &source->feed, count);
	source->daemon = CONNECTION(DAEMON_ALWAYS);
	if (!is_valid)
		return source->status = fail_with(
			       EXIT_USAGE,
			       xformat("--max-rows cannot be \"%s\"; give a number from 1 to %d",
				       given, MOST_ROWS));
	if (!pairs_find(&arguments->options, "event")) {
		pairs_add(&source->defaults, "event", "*,@cpu");
		pairs_add(&source->defaults, "sample-bytes", "64K");
		pairs_add(&source->defaults, "stacks-of", "@memory");
	}
	if (!live_source_start(source, arguments))
		live_source_catch_signals(source);
	return source->status;
}

void monitor_say_warnings(struct monitor *monitor)
{
	struct pairs warnings = { 0 };

	figures_add_warnings(&monitor->figures, &warnings);
	live_source_warn(&monitor->source, &warnings);
}

int monitor_finish(struct monitor *monitor)
{
	uint64_t lost = monitor->source.feed.lost;
	int status;

	monitor->figures.feed = NULL;
	status = live_source_finish(&monitor->source);
	if (lost)
		say("the figures lack %s %s; raise --buffer-size, or choose fewer with -e",
		    format_count(lost).text,
		    plural(lost, "event that was lost", "events that were lost"));
	figures_free(&monitor->figures);
	return status;
}
