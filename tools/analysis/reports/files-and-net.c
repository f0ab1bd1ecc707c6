/* report files and report net: two views of the same targets. */
#include <sys/param.h>

#include "tools/analysis/analyzers/replies.h"
#include "tools/common/units.h"

static const struct column file_columns[] = {
	{ "time_ns", "TIME", .type = CELL_DURATION },
	{ "read_ns", "READING", .type = CELL_DURATION },
	{ "write_ns", "WRITING", .type = CELL_DURATION },
	{ "sync_ns", "SYNCING", .type = CELL_DURATION },
	{ "calls", "CALLS", .type = CELL_COUNT },
	{ "opens", "OPENS", .type = CELL_COUNT },
	{ "failures", "FAILED", .type = CELL_COUNT },
	{ "read_bytes", "READ", .type = CELL_BYTES },
	{ "written_bytes", "WRITTEN", .type = CELL_BYTES },
	{ "stack", NULL, .type = CELL_STACK },
	{ "path", "PATH", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
	{ 0 },
};

static const struct column peer_columns[] = {
	{ "time_ns", "TIME", .type = CELL_DURATION },
	{ "calls", "CALLS", .type = CELL_COUNT },
	{ "connections", "CONNECTIONS", .type = CELL_COUNT },
	{ "failures", "FAILED", .type = CELL_COUNT },
	{ "received_bytes", "RECEIVED", .type = CELL_BYTES },
	{ "sent_bytes", "SENT", .type = CELL_BYTES },
	{ "reply_ns", NULL, .type = CELL_DURATION },
	{ "stack", NULL, .type = CELL_STACK },
	{ "peer", NULL, .type = CELL_TEXT },
	{ "protocol", NULL, .type = CELL_TEXT },
	{ "local", NULL, .type = CELL_TEXT },
	{ "name", "PEER", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
	{ 0 },
};

static const struct column reply_columns[] = {
	{ "waited_ns", "WAITED", .type = CELL_DURATION },
	{ "replies", "REPLIES", .type = CELL_COUNT },
	{ "mean_ns", "MEAN", CELL_DURATION, .role = COLUMN_AVERAGE },
	{ "longest_ns", "LONGEST", CELL_DURATION, .role = COLUMN_MAXIMUM },
	{ "unanswered", "UNANSWERED", .type = CELL_COUNT },
	{ "unanswered_ns", NULL, .type = CELL_DURATION },
	{ "name", "PEER", CELL_TEXT, .role = COLUMN_LOOSE_KEY },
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
		{ "count", "COUNT", .type = CELL_COUNT },
		{ "call", "CALL", CELL_TEXT, .role = COLUMN_KEY },
		{ "error", "ERROR", CELL_TEXT, .role = COLUMN_KEY },
		{ "reason", NULL, .type = CELL_TEXT },
		{ of_sockets ? "name" : "on", of_sockets ? "PEER" : "PATH", CELL_TEXT,
		  .role = COLUMN_LOOSE_KEY },
		{ "stack", "FIRST AT", .type = CELL_STACK },
		{ of_sockets ? NULL : "path", NULL, .type = CELL_TEXT },
		{ "new_path", NULL, .type = CELL_TEXT },
		{ 0 },
	};
	const struct column *kept = arena_copy(&report->arena, columns, sizeof(columns));
	struct table *table = report_table(report, "failures", "Failures", kept);

	FOR_EACH_VALUE(const struct failure, failure, &targets->failures) {
		const char *name;

		if (!failure->count || !failure->target->id.protocol == of_sockets)
			continue;
		name = describe(report, &failure->target->id);
		TABLE_ADD(report, table, { failure->count }, { .text = failure->call },
			  { .text = failure_name(report, failure->error) },
			  { .text = failure_reason(failure->error) },
			  { .text = failure->new_path ? report_format(report, "%s -> %s", name,
								      failure->new_path) :
							name },
			  { .stack = failure->first_stack }, { .text = name },
			  { .text = failure->new_path });
	}
	table_sort(report, table);
}

/* A peer that never answers may be the slowest, so the wait for it counts too. */
static void write_replies(const struct targets *targets, struct report *report)
{
	struct table *table =
		report_table(report, "replies", "Time from send to reply", reply_columns);
	uint64_t longest_ns = 0, unanswered = 0;

	FOR_EACH_VALUE(const struct target, target, &targets->all) {
		const struct target_sums *sums = &target->sums;

		longest_ns = MAX(longest_ns, target->longest_reply_ns);
		unanswered += sums->unanswered;
		if (sums->replies || sums->unanswered)
			TABLE_ADD(report, table, { sums->reply_ns + sums->unanswered_ns },
				  { sums->replies },
				  { sums->replies ? sums->reply_ns / sums->replies : 0 },
				  { target->longest_reply_ns }, { sums->unanswered },
				  { sums->unanswered_ns },
				  { .text = describe(report, &target->id) });
	}
	table_sort(report, table);
	report_total(report, "longest_reply_ns", longest_ns);
	report_total(report, "unanswered", unanswered);
}

static void add_file(struct report *report, struct table *table, const struct target *file)
{
	const struct target_sums *sums = &file->sums;

	TABLE_ADD(report, table, { sums->ns }, { sums->read_ns }, { sums->write_ns },
		  { sums->sync_ns }, { sums->calls }, { sums->opens }, { sums->failures },
		  { sums->read_bytes }, { sums->written_bytes }, { .stack = file->first_stack },
		  { .text = file->id.name });
}

static void add_peer(struct report *report, struct table *table, const struct target *peer)
{
	const struct target_sums *sums = &peer->sums;

	TABLE_ADD(report, table, { sums->ns }, { sums->calls }, { sums->opens }, { sums->failures },
		  { sums->read_bytes }, { sums->written_bytes }, { sums->reply_ns },
		  { .stack = peer->first_stack }, { .text = peer->id.name },
		  { .text = peer->id.protocol }, { .text = peer->id.local },
		  { .text = describe(report, &peer->id) });
}

static bool is_cut_copy(const struct analysis *analysis)
{
	FOR_EACH_VALUE(const struct ctf_selection, copy, &analysis->facts.selections) {
		if (copy->has_range)
			return true;
	}
	return false;
}

/* A cut leaves out nothing between the calls that it keeps. */
static bool has_every_call(const struct report *report)
{
	const struct shortfall *shortfall = &report->shortfall;

	return shortfall->is_known && !shortfall->unchosen.count &&
	       shortfall->reasons.count == is_cut_copy(report->analysis);
}

static void note_unnamed(const struct targets *targets, struct report *report)
{
	if (targets->assumed)
		report_note(
			report,
			"The trace does not show what children had behind %s, so the parent's file or peer of the same number is assumed. That is wrong where posix_spawn or popen redirected it.",
			report_count(report, targets->assumed, "descriptor", "descriptors"));
	if (targets->has_undescribed)
		report_note(
			report,
			"Some descriptors are known only by their number or their peer, because the program had a seccomp filter or no /proc. For a container's filter, record with LTTCTF_TRUST_SECCOMP=1.");
	if (is_cut_copy(targets->analysis))
		report_note(
			report,
			"This copy may lack earlier opens, connects and changes of directory. A descriptor from before it is then known only by its number, and a socket may be listed under files. Give --begin to a report on the original instead.");
}

static const char *headline_if_empty(struct report *report, const char *what, const char *patterns)
{
	const struct analysis *analysis = report->analysis;

	if (analysis->begin != INT64_MIN || analysis->is_cut_at_end ||
	    analysis->selection->filter.count || is_cut_copy(analysis))
		return report_format(report, "This part of the trace shows no calls on %s.", what);
	return report_format(report,
			     "The trace has no calls on %s. To see them, record with -e %s.", what,
			     patterns);
}

/* Returns the sums, in which a copy counts once. */
static struct target_sums write_targets(struct targets *targets, struct report *report,
					bool of_sockets)
{
	struct table *table = report_table(report, of_sockets ? "peers" : "files", NULL,
					   of_sockets ? peer_columns : file_columns);
	struct target_sums sum = { 0 };

	if (!targets->analysis->is_live)
		replies_finish(targets);
	targets_merge(targets, has_every_call(report));
	FOR_EACH_VALUE(const struct target, target, &targets->all) {
		const struct target_sums *sums = &target->sums;

		if (!target->id.protocol == of_sockets ||
		    !(sums->calls || sums->opens || sums->read_bytes || sums->written_bytes))
			continue;
		(of_sockets ? add_peer : add_file)(report, table, target);
		target_sums_add(&sum, sums);
	}
	table_sort(report, table);
	sum.ns -= sum.repeated_ns;
	sum.calls -= sum.repeated_calls;
	report_total(report, "time_ns", sum.ns);
	report_total(report, "calls", sum.calls);
	report_total(report, "failures", sum.failures);
	report_total(report, "unfinished", sum.unfinished);
	if (!sum.calls)
		report_saw_no_calls(report);
	if (sum.unfinished)
		report_note(
			report,
			"%s not returned. Each counts until its thread, the recording or the range ended.",
			report_count(report, sum.unfinished, "call had", "calls had"));
	note_unnamed(targets, report);
	return sum;
}

static void write_files(void *state, struct report *report)
{
	struct target_sums sum = write_targets(state, report, false);

	write_failures(state, report, false);
	report_total(report, "opens", sum.opens);
	report_total(report, "read_bytes", sum.read_bytes);
	report_total(report, "written_bytes", sum.written_bytes);
	report_total(report, "read_ns", sum.read_ns);
	report_total(report, "write_ns", sum.write_ns);
	report_total(report, "sync_ns", sum.sync_ns);
	report->headline = headline_if_empty(report, "files", "@files");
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
	struct targets *targets = state;
	struct target_sums sum = write_targets(targets, report, true);

	write_replies(targets, report);
	write_failures(targets, report, true);
	report_total(report, "connections", sum.opens);
	report_total(report, "received_bytes", sum.read_bytes);
	report_total(report, "sent_bytes", sum.written_bytes);
	report_total(report, "reply_ns", sum.reply_ns);
	report_total(report, "unconfirmed_connections", targets->unconfirmed);
	if (targets->unconfirmed)
		report_note(
			report,
			"The trace does not show whether %s succeeded after EINPROGRESS. Each counts as a connection, but may have been refused.",
			report_count(report, targets->unconfirmed, "connect", "connects"));
	if (targets->unmatched_requests)
		report_note(
			report,
			"The time to a reply is unknown for %s, because the program asked several peers on one socket and not who answered.",
			report_count(report, targets->unmatched_requests, "send", "sends"));
	if (targets->cut_requests)
		report_note(
			report,
			"The end of the range cut short the wait for %s. Each counts as unanswered until then, but may have had a reply later.",
			report_count(report, targets->cut_requests, "reply", "replies"));
	if (targets->lacks_socket_errors)
		report_note(
			report,
			"The trace is from an earlier lttctf, which did not record what SO_ERROR said, so a connection that was refused after EINPROGRESS counts as made.");
	if (sum.calls && !targets->has_file_calls)
		report_note_if_unsure(
			report,
			"The trace has no read, write or close. If those were not recorded, their bytes are missing; record with -e @net,@files.");
	report->headline = headline_if_empty(report, "sockets", "@net,@files");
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
	.if_attached =
		"earlier opens and connects are missing, as are calls that had begun by then",
};
const struct report_kind net_report = {
	.name = "net",
	.analyzer = &target_analyzer,
	.write = write_net,
	.patterns = TARGET_PATTERNS,
	.top = 10,
	.frames = 3,
	.if_attached =
		"earlier opens and connects are missing, as are calls that had begun by then",
};
