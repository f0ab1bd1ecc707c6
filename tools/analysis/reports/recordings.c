#include "tools/analysis/reports/recordings.h"

#include <inttypes.h>
#include <time.h>

#include "tools/analysis/reports/process-tree.h"
#include "tools/analysis/tables/choices.h"
#include "tools/text/json.h"

#define NS_PER_MS 1000000

static const struct preformatted *both(struct report *report, const char *text, const char *json)
{
	return arena_copy(&report->arena, &(struct preformatted){ text, .json = json },
			  sizeof(struct preformatted));
}

static const struct preformatted *time_of_day(struct report *report, int64_t ns)
{
	time_t seconds = ns / CTF_NS_PER_SECOND;
	struct tm local = { 0 };
	char text[64];

	localtime_r(&seconds, &local);
	strftime(text, sizeof(text), "%F %T", &local);
	return both(
		report,
		report_format(report, "%s.%03d", text, (int)(ns % CTF_NS_PER_SECOND / NS_PER_MS)),
		report_format(report, "%" PRId64, ns));
}

static const struct preformatted *describe_rules(struct report *report,
						 const struct pairs *settings)
{
	char *options = choices_describe(settings);
	const char *text = report_format(report, "%s", *options ? options : "nothing");
	struct buffer json = { 0 };

	json_open_array(&json, NULL);
	FOR_EACH_PAIR(setting, settings) {
		json_open_array(&json, NULL);
		json_add_text(&json, NULL, setting->name);
		json_add_text(&json, NULL, setting->value);
		json_close_array(&json);
	}
	json_close_array(&json);
	free(options);
	return both(report, text, format_move_to(&report->arena, &json));
}

static void add_periods(struct report *report, struct table *table,
			const struct ctf_recording *recording)
{
	for (size_t i = 0; i < recording->period_count; i++) {
		const struct ctf_period *period = recording->periods[i];
		bool goes_on = i + 1 == recording->period_count && !recording->has_stopped;

		TABLE_ADD(report, table, { .preformatted = time_of_day(report, period->begin) },
			  { period->end }, { period->end - period->begin }, { !goes_on },
			  { .text = recording->name },
			  { .preformatted = describe_rules(report, &period->settings) });
	}
}

static const char *describe_cause(struct report *report, const struct ctf_cause *cause)
{
	const char *who =
		cause->pid ? report_format(report, "%s[%" PRId64 "]", cause->program, cause->pid) :
			     "a program";

	if (strcmp(cause->kind, "crash") == 0 && cause->signal_number)
		return report_format(report, "%s died of %s", who,
				     process_signal_name(report, cause->signal_number));
	if (strcmp(cause->kind, "crash") == 0)
		return report_format(report, "%s ended without exiting, by an unknown signal", who);
	if (strcmp(cause->kind, "trigger") == 0)
		return report_format(report, "%s in %s fired a trigger",
				     *cause->event ? cause->event : "an event", who);
	if (strcmp(cause->kind, "program") == 0)
		return report_format(report, "%s called lttctf_snapshot()", who);
	return strcmp(cause->kind, "shutdown") == 0 ? "lttctf shutdown" : "lttctf snapshot";
}

static void add_causes(struct report *report, struct table *table,
		       const struct ctf_recording *recording)
{
	FOR_EACH_VALUE(const struct ctf_cause, cause, &recording->causes) {
		const char *pid = report_format(report, "%" PRId64, cause->pid);

		TABLE_ADD(report, table, { .preformatted = time_of_day(report, cause->time) },
			  { .text = recording->name }, { .text = cause->kind },
			  { .preformatted = cause->pid ? both(report, pid, pid) : NULL },
			  { .text = cause->signal_number ?
					    process_signal_name(report, cause->signal_number) :
					    NULL },
			  { .text = *cause->event ? cause->event : NULL },
			  { .text = describe_cause(report, cause) });
	}
}

static void show_top(const struct report *report, struct table *table)
{
	if (table->shown > report->analysis->top)
		table->shown = report->analysis->top;
}

void recordings_write(struct report *report)
{
	static const struct column period_columns[] = {
		{ "begin_ns", "BEGAN", .type = CELL_PREFORMATTED },
		{ "end_ns", NULL, .type = CELL_TIME },
		{ "duration_ns", "LASTED", .type = CELL_DURATION },
		{ "ended", "ENDED", .type = CELL_FLAG },
		{ "session", "SESSION", .type = CELL_TEXT },
		{ "rules", "CHOSEN", .type = CELL_PREFORMATTED },
		{ 0 },
	};
	static const struct column snapshot_columns[] = {
		{ "time_ns", "TAKEN", .type = CELL_PREFORMATTED },
		{ "session", NULL, .type = CELL_TEXT },
		{ "cause", NULL, .type = CELL_TEXT },
		{ "pid", NULL, .type = CELL_PREFORMATTED },
		{ "signal", NULL, .type = CELL_TEXT },
		{ "event", NULL, .type = CELL_TEXT },
		{ "reason", "BECAUSE", .type = CELL_TEXT },
		{ 0 },
	};
	struct table *periods =
		report_table(report, "recorded", "What was recorded", period_columns);
	struct table *snapshots = report_table(report, "snapshots", "Snapshots", snapshot_columns);

	FOR_EACH_VALUE(const struct ctf_recording, recording, &report->analysis->facts.recordings) {
		add_periods(report, periods, recording);
		add_causes(report, snapshots, recording);
	}
	FOR_EACH_VALUE(const struct ctf_selection, copy, &report->analysis->facts.selections) {
		if (*copy->patterns)
			report_note(report, "%s has only the events of -e '%s'.",
				    report->analysis->facts.selections.count > 1 ?
					    "One of the copies that went into this" :
					    "This copy",
				    copy->patterns);
	}
	show_top(report, periods);
	show_top(report, snapshots);
	if (!periods->count)
		report_note(
			report,
			"The trace does not say which events were chosen, or when recording began and ended.");
}
