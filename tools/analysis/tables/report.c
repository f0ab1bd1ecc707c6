#include "tools/analysis/tables/report.h"

#include <stdarg.h>

#include "tools/common/units.h"
#include "tools/text/format.h"

#define MAX_FLAWS_SHOWN 10
#define MAX_NOTICES_SHOWN 10

static char *describe_unchosen(const struct shortfall *shortfall, const char *kind)
{
	char *names = choices_list_names(&shortfall->unchosen);
	char *text =
		xformat("%s %s not chosen; it needs %s", names,
			plural(shortfall->unchosen.count, "was", "were"), choices_advice(kind));

	free(names);
	return text;
}

static void note_unchosen(struct report *report)
{
	if (report->shortfall.has_none) {
		report_note(
			report,
			"The events that this report needs were not chosen, so it cannot tell whether there were any.");
	} else if (report->shortfall.unchosen.count) {
		char *unchosen = describe_unchosen(&report->shortfall, report->kind);

		report_note(report, "This is partial: %s.", unchosen);
		free(unchosen);
	}
}

/* A later child of such a process has its memory and its locks, but a note names those that ran. */
static void note_attached(struct report *report, const char *consequence)
{
	const struct process *first = NULL;
	size_t count = 0;

	FOR_EACH_VALUE(const struct process, process, &report->analysis->processes) {
		if (!process->is_attached || (first && process->image->is_forked))
			continue;
		first = first ?: process;
		count++;
	}
	report->is_attached = count;
	if (count && consequence)
		report_note(report, "Tracing began when %s[%jd]%s %s already running, so %s.",
			    first->name, (intmax_t)first->pid,
			    count > 1 ?
				    report_format(report, " and %s",
						  report_count(report, count - 1, "other process",
							       "other processes")) :
				    "",
			    plural(count, "was", "were"), consequence);
}

struct report report_make(const struct report_kind *kind, struct analysis *analysis)
{
	struct report report = { analysis, .kind = kind->name };

	shortfall_find(&report.shortfall, analysis->merge.set, &analysis->facts, kind->name);
	note_unchosen(&report);
	kind->write(analysis_add(analysis, kind->analyzer), &report);
	note_attached(&report, kind->if_attached);
	report.has_no_data |= report.shortfall.has_none || !analysis->processes.count;
	if (!analysis->event_count && (analysis->begin != INT64_MIN || analysis->end != INT64_MAX))
		report.has_no_data = true;
	if (analysis->has_guessed_ends && kind->analyzer->unfinished)
		report_note(
			&report,
			"The trace does not say when each process ended, so what was still open may have lasted longer.");
	return report;
}

void report_free(struct report *report)
{
	shortfall_free(&report->shortfall);
	arena_free(&report->arena);
}

static const char *move_to(struct arena *arena, char *text)
{
	const char *copy = arena_text(arena, text, strlen(text));

	free(text);
	return copy;
}

const char *report_format(struct report *report, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xformat_list(format, arguments);
	va_end(arguments);
	return move_to(&report->arena, text);
}

const char *report_figure(struct report *report, enum cell_type type, uint64_t number)
{
	struct buffer text = { 0 };

	cell_add_text(&text, report->analysis, type, (union cell){ number }, 0);
	return format_move_to(&report->arena, &text);
}

const char *report_duration(struct report *report, uint64_t ns)
{
	return report_figure(report, CELL_DURATION, ns);
}

const char *report_count(struct report *report, uint64_t count, const char *one, const char *many)
{
	return report_format(report, "%s %s", format_count(count).text, plural(count, one, many));
}

void report_note(struct report *report, const char *format, ...)
{
	va_list arguments;

	report->notes =
		arena_extend(&report->arena, report->notes, report->note_count, sizeof(char *));
	va_start(arguments, format);
	report->notes[report->note_count++] =
		move_to(&report->arena, xformat_list(format, arguments));
	va_end(arguments);
}

void report_note_if_unsure(struct report *report, const char *text)
{
	const struct shortfall *shortfall = &report->shortfall;

	if (!report->analysis->has_all_needed &&
	    (!shortfall->is_known || shortfall->unchosen.count || shortfall->reasons.count))
		report_note(report, "%s", text);
}

struct total *report_total(struct report *report, const char *key, uint64_t number)
{
	const char *last_word = strrchr(key, '_') ? strrchr(key, '_') + 1 : key;
	enum cell_type type = strcmp(last_word, "ns") == 0    ? CELL_DURATION :
			      strcmp(last_word, "bytes") == 0 ? CELL_BYTES :
								CELL_COUNT;

	report->totals = arena_extend(&report->arena, report->totals, report->total_count,
				      sizeof(*report->totals));
	report->totals[report->total_count] = (struct total){ key, number, .type = type };
	return &report->totals[report->total_count++];
}

void report_signed_total(struct report *report, const char *key, int64_t number)
{
	report_total(report, key, (uint64_t)number)->type += CELL_SIGNED_COUNT;
}

void report_unknown_total(struct report *report, const char *key, const char *why)
{
	report_total(report, key, UNKNOWN_FIGURE)->remark = why;
}

const struct total *report_find_total(const struct report *report, const char *key)
{
	for (size_t i = 0; i < report->total_count; i++) {
		if (strcasecmp(report->totals[i].key, key) == 0)
			return &report->totals[i];
	}
	return NULL;
}

void report_saw_no_calls(struct report *report)
{
	bool has_shim = false;

	FOR_EACH_VALUE(const struct module, module, &report->analysis->symbols.modules)
		has_shim |= strstr(module->name, "liblttctf-preload") != NULL;
	report->has_no_data = !report->shortfall.is_known || !has_shim;
}

static void warn(struct caveats *caveats, char *text)
{
	caveats->warnings =
		arena_extend(&caveats->arena, caveats->warnings, caveats->count, sizeof(char *));
	caveats->warnings[caveats->count++] = move_to(&caveats->arena, text);
}

static void warn_if_partial(struct caveats *caveats, uint64_t count, const char *one,
			    const char *many, const char *advice)
{
	if (count)
		warn(caveats, xformat("this is partial: %s %s; %s", format_count(count).text,
				      plural(count, one, many), advice));
}

static void warn_of_flaws(struct caveats *caveats, const struct ctf_flaws *flaws)
{
	for (size_t i = 0; i < flaws->count && i < MAX_FLAWS_SHOWN; i++)
		warn(caveats, xformat(flaws->items[i].kind == CTF_REPEATED ?
					      "this counts too much: %s; give only one of them" :
					      "this is partial: %s",
				      flaws->items[i].message));
	if (flaws->count > MAX_FLAWS_SHOWN)
		warn(caveats, xformat("%s more like those; `lttctf check --json` lists them",
				      format_count(flaws->count - MAX_FLAWS_SHOWN).text));
}

/* Stored traces have only a notice's words to go by. One that is not listed bears on every report.
 */
bool notice_bears_on(const char *notice, bool is_from_outside, const char *kind)
{
	static const struct {
		const char *words;
		const char *kinds;
	} narrow[] = {
		{ " has an allocator built in", "summary leaks memory growth" },
		{ " its allocator", "summary leaks memory growth" },
		{ "LTTng recorded no vtid", "summary why locks latency calls" },
		{ " has a libc whose stdio", "summary files net" },
		/* The reports that look from outside see such calls all the same. */
		{ " through pointers, which an attach",
		  "summary leaks memory growth files net locks latency calls" },
	};

	if (kind && strcmp(kind, "cpu") == 0)
		return is_from_outside;
	/* Resident sizes need no perf events. */
	if (kind && strcmp(kind, "growth") == 0 && strstr(notice, NOTICE_OF_NO_SAMPLES))
		return false;
	for (size_t i = 0; kind && i < ARRAY_SIZE(narrow); i++) {
		if (strstr(notice, narrow[i].words))
			return strstr(narrow[i].kinds, kind);
	}
	return true;
}

static void warn_of_notices(struct caveats *caveats, const struct dictionary *notices,
			    const char *kind)
{
	size_t count = 0;

	FOR_EACH_VALUE(const bool, notice, notices) {
		if (notice_bears_on(dictionary_key(notice), *notice, kind) &&
		    count++ < MAX_NOTICES_SHOWN)
			warn(caveats, xformat("this is partial: %s", dictionary_key(notice)));
	}
	if (count > MAX_NOTICES_SHOWN)
		warn(caveats,
		     xformat("%s more like those; `lttctf print -e lttctf:notice` lists them",
			     format_count(count - MAX_NOTICES_SHOWN).text));
}

static void gather(struct caveats *caveats, const struct analysis *analysis, const char *kind,
		   const struct shortfall *shortfall)
{
	const char *problem;

	caveats->count = 0;
	warn_if_partial(caveats, caveats->loss.discarded, "event was lost", "events were lost",
			"record with a larger --buffer-size or with --on-full wait");
	warn_if_partial(caveats, caveats->loss.overwritten, "event was overwritten",
			"events were overwritten", "a larger --buffer-size reaches further back");
	warn_if_partial(caveats, caveats->loss.packets, "packet is missing", "packets are missing",
			"`lttctf print` shows where");
	warn_if_partial(caveats, caveats->faults, "part of the trace cannot be read",
			"parts of the trace cannot be read", "`lttctf check` tells more");
	warn_of_flaws(caveats, &analysis->flaws);
	if (!shortfall->has_none)
		warn_of_notices(caveats, &analysis->notices, kind);
	for (size_t i = 0; !shortfall->has_none && i < shortfall->reasons.count; i++)
		warn(caveats,
		     xformat("this is partial: %s", dictionary_key(shortfall->reasons.values[i])));
	caveats->is_partial = caveats->count || (shortfall->unchosen.count && !shortfall->has_none);
	if (analysis->facts.has_sampled_heap &&
	    (!kind || strstr("summary leaks memory growth", kind)))
		warn(caveats,
		     xstrdup("the heap's figures are estimates, since allocations were sampled, and a site that allocated little may be missing; for exact ones, record without --sample-bytes"));
	for (size_t at = 0; (problem = symbols_next_problem(&analysis->symbols, &at));)
		warn(caveats, xstrdup(problem));
}

static void warn_of_baseline(struct caveats *caveats)
{
	for (size_t i = 0; i < caveats->baseline->count; i++)
		warn(caveats, xformat("baseline: %s", caveats->baseline->warnings[i]));
	caveats->is_partial |= caveats->baseline->is_partial;
}

void caveats_gather(struct caveats *caveats, const struct analysis *analysis)
{
	struct shortfall shortfall = { 0 };

	/* An export that was refused has not started its analysis. */
	if (analysis->merge.set)
		shortfall_find(&shortfall, analysis->merge.set, &analysis->facts, caveats->report);
	gather(caveats, analysis, caveats->report, &shortfall);
	if (shortfall.unchosen.count) {
		char *unchosen = describe_unchosen(&shortfall, caveats->report);

		warn(caveats, xformat("this is partial: %s", unchosen));
		free(unchosen);
	}
	shortfall_free(&shortfall);
	if (caveats->baseline) {
		caveats->baseline->report = caveats->report;
		caveats_gather(caveats->baseline, caveats->baseline_analysis);
		warn_of_baseline(caveats);
	}
}

void caveats_gather_for(struct caveats *caveats, const struct report *report)
{
	gather(caveats, report->analysis, report->kind, &report->shortfall);
	if (report->baseline) {
		caveats_gather_for(caveats->baseline, report->baseline);
		warn_of_baseline(caveats);
	}
}
