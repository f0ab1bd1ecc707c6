#include "tools/ctl/complete/candidates.h"

#include <ctype.h>
#include <unistd.h>

#include "tools/analysis/exports/formats.h"
#include "tools/analysis/exports/profile.h"
#include "tools/common/listing.h"
#include "tools/common/pattern.h"
#include "tools/ctl/client/connection.h"
#include "tools/ctl/client/locate.h"
#include "tools/ctl/list/tracepoints.h"
#include "tools/ctl/session/traceable-processes.h"
#include "tools/spans/class.h"

void suggest(const char *typed, const char *name)
{
	const char *end = name;

	while (isalnum((unsigned char)*end) || (*end && strchr("_-.:@+", *end)))
		end++;
	if (*name && !*end && strncmp(name, typed, strlen(typed)) == 0)
		puts(name);
}

void suggest_and_free(const char *typed, char *name)
{
	suggest(typed, name);
	free(name);
}

void suggest_choices(const char *typed, const char *choices)
{
	for (size_t length; *choices; choices += length + (choices[length] == ' ')) {
		length = strcspn(choices, " ");
		suggest_and_free(typed, must_have(strndup(choices, length)));
	}
}

static void suggest_sessions(const char *typed)
{
	struct connection connection = CONNECTION(DAEMON_IF_SESSIONS);
	struct pairs reply = { 0 };

	connection_ask(&connection, request_for("list", NULL), &reply);
	FOR_EACH_PAIR(pair, &reply) {
		if (pair_is(pair, "session"))
			suggest(typed, pair->value);
	}
	connection_close(&connection, false);
	pairs_free(&reply);
}

static void suggest_processes(const char *typed, bool by_name)
{
	struct traceable_processes processes = traceable_processes_find();

	for (size_t i = 0; i < processes.count; i++) {
		if (by_name)
			suggest(typed, processes.items[i].program);
		else
			suggest_and_free(typed, xformat("%d", processes.items[i].pid));
	}
	free(processes.items);
}

static void suggest_any_pids(const char *typed)
{
	struct listing proc = listing_open(AT_FDCWD, "/proc");

	for (int i = 0; i < proc.count; i++) {
		const char *name = listing_name(&proc, i);
		char *program = xformat("%s/exe", name);

		/* This fails for kernel threads, and for processes that are not ours to trace. */
		if (isdigit((unsigned char)*name) && strtol(name, NULL, 10) != getpid() &&
		    faccessat(proc.fd, program, F_OK, 0) == 0)
			suggest(typed, name);
		free(program);
	}
	listing_close(&proc);
}

void suggest_names(const char *typed, enum completion completion)
{
	if (completion == COMPLETE_SESSION)
		suggest_sessions(typed);
	if (completion == COMPLETE_PID || completion == COMPLETE_PROCESS_NAME)
		suggest_processes(typed, completion == COMPLETE_PROCESS_NAME);
	if (completion == COMPLETE_ANY_PID)
		suggest_any_pids(typed);
	for (size_t i = 0; completion == COMPLETE_REPORT_KIND && report_kinds[i]; i++)
		suggest(typed, report_kinds[i]->name);
	for (size_t i = 0; completion == COMPLETE_FORMAT && export_formats[i]; i++)
		suggest(typed, export_formats[i]->name);
	for (size_t i = 0; completion == COMPLETE_WEIGHT && weights[i].name; i++)
		suggest(typed, weights[i].name);
}

void suggest_groups(const char *typed)
{
	for (unsigned int group = LTTCTF_GROUP_NONE + 1; pattern_group_name(group); group++)
		suggest(typed, pattern_group_name(group));
}

static void suggest_event(const char *typed, const char *event)
{
	suggest_and_free(typed, must_have(strndup(event, span_class_by_name(event).length)));
}

/* Frees them, and the path of a file that holds more, which may be NULL. */
static void suggest_tracepoints(const char *typed, struct tracepoints *tracepoints, char *path)
{
	if (path)
		free(tracepoints_add_file(tracepoints, path));
	for (size_t i = 0; i < tracepoints->count; i++)
		suggest_event(typed, lttctf_descriptor_name(tracepoints->items[i].descriptor));
	tracepoints_free(tracepoints);
	free(path);
}

void suggest_live_events(const char *typed)
{
	struct tracepoints tracepoints = { 0 };
	struct traceable_processes processes = traceable_processes_find();

	for (size_t i = 0; i < processes.count; i++)
		free(tracepoints_add_process(&tracepoints, processes.items[i].pid).program);
	suggest_tracepoints(typed, &tracepoints, locate_shim());
	free(processes.items);
}

void suggest_events_of_program(const char *typed, const char *name)
{
	suggest_tracepoints(typed, &(struct tracepoints){ 0 }, locate_program(name, &(int){ 0 }));
}

bool suggest_events_of_trace(const char *typed, const char *directory)
{
	struct ctf_trace_set set = { 0 };
	bool has_trace;

	free(ctf_trace_set_add(&set, directory));
	for (size_t i = 0; i < set.count; i++) {
		const struct ctf_metadata *metadata = set.traces[i]->metadata;

		for (size_t j = 0; metadata && j < metadata->event_count; j++)
			suggest_event(typed, metadata->events[j].class.name);
	}
	has_trace = set.count;
	ctf_trace_set_free(&set);
	return has_trace;
}
