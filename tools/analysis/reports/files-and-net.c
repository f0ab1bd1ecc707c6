/* report files and report net: two views of the same targets. */
#include "tools/analysis/analyzers/targets.h"
#include "tools/common/units.h"

static const struct column file_columns[] = {
	{ "time_ns", "TIME", CELL_DURATION },
	{ "calls", "CALLS", CELL_COUNT },
	{ "opens", "OPENS", CELL_COUNT },
	{ "failures", "FAILED", CELL_COUNT },
	{ "read_bytes", "READ", CELL_BYTES },
	{ "written_bytes", "WRITTEN", CELL_BYTES },
	{ "stack", NULL, CELL_STACK },
	{ "path", "PATH", CELL_TEXT },
	{ 0 },
};

static const struct column peer_columns[] = {
	{ "time_ns", "TIME", CELL_DURATION },
	{ "calls", "CALLS", CELL_COUNT },
	{ "connections", "CONNECTIONS", CELL_COUNT },
	{ "failures", "FAILED", CELL_COUNT },
	{ "received_bytes", "RECEIVED", CELL_BYTES },
	{ "sent_bytes", "SENT", CELL_BYTES },
	{ "stack", NULL, CELL_STACK },
	{ "peer", NULL, CELL_TEXT },
	{ "protocol", NULL, CELL_TEXT },
	{ "local", NULL, CELL_TEXT },
	{ "name", "PEER", CELL_TEXT },
	{ 0 },
};

static const char *describe(struct report *report, const struct target_name *id)
{
	if (!id->protocol)
		return id->name;
	if (id->name && id->local)
		return report_format(report, "%s from %s to %s", id->protocol, id->name, id->local);
	if (id->local)
		return report_format(report, "%s at %s", id->protocol, id->local);
	return report_format(report, "%s %s", id->protocol, id->name ? id->name : "(no peer)");
}

static void write_failures(const struct targets *targets, struct report *report, bool of_sockets)
{
	struct column columns[] = {
		{ "count", "COUNT", CELL_COUNT },
		{ "call", "CALL", CELL_TEXT },
		{ "error", "ERROR", CELL_TEXT },
		{ of_sockets ? "name" : "path", of_sockets ? "PEER" : "PATH", CELL_TEXT },
		{ "stack", "FIRST AT", CELL_STACK },
		{ 0 },
	};
	const struct column *kept = arena_copy(&report->arena, columns, sizeof(columns));
	struct table *table = report_table(report, "failures", "Failures", kept);

	FOR_EACH_VALUE(const struct failure, failure, &targets->failures) {
		if (!failure->target->id.protocol == of_sockets)
			continue;
		TABLE_ADD(report, table, { failure->count }, { .text = failure->call },
			  { .text = report_format(report, "%s", error_name(failure->error)) },
			  { .text = describe(report, &failure->target->id) },
			  { .stack = failure->first_stack });
	}
	table_sort(report, table);
}

/* Returns the sums. */
static struct target write_targets(const struct targets *targets, struct report *report,
				   bool of_sockets)
{
	struct table *table = report_table(report, of_sockets ? "peers" : "files", NULL,
					   of_sockets ? peer_columns : file_columns);
	struct target sum = { 0 };

	FOR_EACH_VALUE(const struct target, target, &targets->all) {
		if (!target->id.protocol == of_sockets || (!target->calls && !target->opens))
			continue;
		/* A file's row ends with its name. */
		TABLE_ADD(report, table, { target->ns }, { target->calls }, { target->opens },
			  { target->failures }, { target->read_bytes }, { target->written_bytes },
			  { .stack = target->first_stack }, { .text = target->id.name },
			  { .text = target->id.protocol }, { .text = target->id.local },
			  { .text = describe(report, &target->id) });
		sum.ns += target->ns;
		sum.calls += target->calls - target->repeated_calls;
		sum.opens += target->opens;
		sum.failures += target->failures;
		sum.read_bytes += target->read_bytes;
		sum.written_bytes += target->written_bytes;
	}
	table_sort(report, table);
	write_failures(targets, report, of_sockets);
	report_total(report, "time_ns", sum.ns);
	report_total(report, "calls", sum.calls);
	report_total(report, table->columns[2].key, sum.opens);
	report_total(report, "failures", sum.failures);
	report_total(report, table->columns[4].key, sum.read_bytes);
	report_total(report, table->columns[5].key, sum.written_bytes);
	return sum;
}

static void write_files(void *state, struct report *report)
{
	struct target sum = write_targets(state, report, false);

	report->headline = "The trace has no calls on files. To see them, record with -e @files.";
	if (sum.calls)
		report->headline = report_format(
			report, "%s read and %s written, in %s that took %s; %s.",
			format_size(sum.read_bytes).text, format_size(sum.written_bytes).text,
			report_count(report, sum.calls, "call", "calls"),
			report_duration(report, sum.ns),
			report_count(report, sum.failures, "failed", "failed"));
}

static void write_net(void *state, struct report *report)
{
	const struct targets *targets = state;
	struct target sum = write_targets(targets, report, true);

	if (sum.calls && !targets->has_file_calls)
		report_note_if_unsure(
			report,
			"The trace has no read, write or close. If those were not recorded, their bytes are missing; record with -e @net,@files.");
	report->headline =
		"The trace has no calls on sockets. To see them, record with -e @net,@files.";
	if (sum.calls)
		report->headline = report_format(
			report, "%s received and %s sent, over %s, in %s that took %s; %s.",
			format_size(sum.read_bytes).text, format_size(sum.written_bytes).text,
			report_count(report, sum.opens, "connection", "connections"),
			report_count(report, sum.calls, "call", "calls"),
			report_duration(report, sum.ns),
			report_count(report, sum.failures, "failed", "failed"));
}

const struct report_kind files_report = {
	.name = "files",
	.analyzer = &target_analyzer,
	.write = write_files,
	.patterns = TARGET_PATTERNS,
	.top = 10,
	.frames = 3,
};
const struct report_kind net_report = {
	.name = "net",
	.analyzer = &target_analyzer,
	.write = write_net,
	.patterns = TARGET_PATTERNS,
	.top = 10,
	.frames = 3,
};
