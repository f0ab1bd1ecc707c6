#include "tools/analysis/reports/failing-calls.h"

#include <errno.h>

#include "tools/analysis/analyzers/failure.h"
#include "tools/analysis/analyzers/rare-field.h"

static uint64_t key_of_descriptor(const struct event *event)
{
	return (uint64_t)event->process->index << 32 | (uint32_t)event_number(event, FIELD_FD);
}

/* Returns the address that the event's socket was still connecting to, or NULL. */
static const char *follow_connect(struct failing_calls *calls, struct analysis *analysis,
				  const struct event *event)
{
	const char **known = calls->connecting.count && event_value(event, FIELD_FD) ?
				     map_find(&calls->connecting, key_of_descriptor(event)) :
				     NULL;
	const char *address = known ? *known : NULL;

	if (known && (event_number(event, FIELD_SOCKET_ERROR) ||
		      event_class_is_one_of(event->class, "close connect read recv recvfrom "
							  "write writev send sendto sendmsg")))
		map_remove(&calls->connecting, known);
	if (event_number(event, FIELD_ERRNO) == EINPROGRESS ||
	    event_number(event, FIELD_ERRNO) == EALREADY) {
		const char *wanted = event_text(event, FIELD_ADDRESS);

		*(const char **)map_get(&calls->connecting, key_of_descriptor(event)) =
			wanted ? analysis_intern(analysis, wanted) : NULL;
	}
	return address;
}

static struct failed_call describe(struct analysis *analysis, const struct event *event, int error,
				   const char *connecting_to)
{
	struct failed_call failed = { .call = event->label->call,
				      .error = error,
				      .reason = event_text(event, FIELD_ERROR_TEXT),
				      .path = event_text(event, FIELD_PATH),
				      .new_path = rare_text(event, "newpath"),
				      .thread = event->thread,
				      .stack = event_stack(event),
				      .time = event->time,
				      .count = 1 };

	if (!failed.path)
		failed.path = event_text(event, FIELD_ADDRESS);
	if (connecting_to && failure_is_of_connect(error)) {
		failed.path = connecting_to;
		failed.call = event_number(event, FIELD_SOCKET_ERROR) ? "connect" : failed.call;
	}
	failed.call = analysis_intern(analysis, failed.call);
	failed.path = failed.path ? analysis_intern(analysis, failed.path) : NULL;
	failed.new_path = failed.new_path ? analysis_intern(analysis, failed.new_path) : NULL;
	failed.reason = failed.reason ? analysis_intern(analysis, failed.reason) : NULL;
	return failed;
}

/* A failure that repeats takes one row, so that it does not push out the one that matters. */
static void add_to_last(struct failed_call *last, struct failed_call failed)
{
	size_t at = 0;

	while (at < LAST_FAILURES - 1 &&
	       !(last[at].call == failed.call && last[at].error == failed.error &&
		 last[at].path == failed.path && last[at].new_path == failed.new_path &&
		 last[at].thread == failed.thread))
		at++;
	memmove(last + 1, last, at * sizeof(*last));
	*last = failed;
}

void failing_calls_follow(struct failing_calls *calls, struct analysis *analysis,
			  const struct event *event)
{
	struct failed_call *first;
	struct failed_call failed;
	const char *connecting_to;
	int error;

	if (!event->label->call || event->class->role == SPAN_BEGIN)
		return;
	connecting_to = follow_connect(calls, analysis, event);
	timeouts_follow(&calls->timeouts, event);
	error = event->is_counted ? timeouts_failure(&calls->timeouts, event) : 0;
	if (!error)
		return;
	failed = describe(analysis, event, error, connecting_to);
	first = DICTIONARY_GET(&calls->by_error, struct failed_call, KEY(failed.call), error,
			       KEY(failed.reason));
	if (!first->count++)
		*first = failed;
	add_to_last(calls->last, failed);
}

static void add_row(struct report *report, struct table *table, uint64_t number,
		    const struct failed_call *failed)
{
	const char *reason = failed->reason ? failed->reason : failure_reason(failed->error);
	/* The loader's text names the file too, which may be one that the library needs. */
	const char *subject = failed->reason ? failed->reason : failed->path;

	if (subject && failed->new_path)
		subject = report_format(report, "%s -> %s", subject, failed->new_path);
	TABLE_ADD(report, table, { number }, { .text = failed->call },
		  { .text = failure_name(report, failed->error) }, { .text = reason },
		  { .thread = failed->thread }, { .text = failed->path }, { .text = subject },
		  { .stack = failed->stack });
}

#define COLUMNS(thread_title, use)                                                                \
	{ "call", "CALL", CELL_TEXT, .role = use }, { "error", "ERROR", CELL_TEXT, .role = use }, \
		{ "reason", NULL, .type = CELL_TEXT },                                            \
		{ "thread", thread_title, .type = CELL_THREAD },                                  \
		{ "path", NULL, .type = CELL_TEXT }, { "on", "ON", .type = CELL_TEXT },           \
	{                                                                                         \
		"stack", "AT", .type = CELL_STACK                                                 \
	}

void failing_calls_write(const struct failing_calls *calls, struct report *report)
{
	static const struct column most_columns[] = {
		{ "count", "COUNT", .type = CELL_COUNT },
		COLUMNS("FIRST IN", COLUMN_KEY),
		{ 0 },
	};
	static const struct column last_columns[] = {
		{ "time_ns", "WHEN", .type = CELL_TIME },
		COLUMNS("THREAD", COLUMN_PLAIN),
		{ 0 },
	};
	struct table *most = report_table(report, "failures", "Failing calls", most_columns);
	struct table *last = report_table(report, "last_failures",
					  "Last failures, the latest first", last_columns);
	uint64_t count = 0;

	FOR_EACH_VALUE(const struct failed_call, failed, &calls->by_error) {
		add_row(report, most, failed->count, failed);
		count += failed->count;
	}
	report_total(report, "failures", count);
	table_sort(report, most);
	for (size_t i = 0; i < LAST_FAILURES && calls->last[i].call; i++)
		add_row(report, last, calls->last[i].time, &calls->last[i]);
	if (last->shown > report->analysis->top)
		last->shown = report->analysis->top;
}

void failing_calls_free(struct failing_calls *calls)
{
	dictionary_free(&calls->by_error);
	map_free(&calls->connecting);
	map_free(&calls->timeouts.sockets);
}
