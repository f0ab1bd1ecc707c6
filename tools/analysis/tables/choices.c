#include "tools/analysis/tables/choices.h"

#include <lttctf/abi.h>

#include "liblttctf/shared/syscalls/table.h"
#include "tools/common/quote.h"
#include "tools/ctf/read/parts.h"
#include "tools/filter/selection.h"
#include "tools/protocol/rule-list.h"

#define NAMES_SHOWN 3

#define HEAP_CALLS "malloc free calloc realloc posix_memalign aligned_alloc memalign"
#define TRANSFER_CALLS "read write close readv writev dup dup2 sendfile"

/*
 * The calls without which a report is wrong. A trace declares only those that it holds. The system
 * call of a call on a file or a socket serves as well. It follows a slash if its name is another.
 */
static const struct need {
	const char *report;
	enum lttctf_group group;
	const char *calls;
	const char *advice;
} needs[] = {
	{ "leaks", LTTCTF_GROUP_MEMORY, HEAP_CALLS, "@memory" },
	{ "memory", LTTCTF_GROUP_MEMORY, HEAP_CALLS, "@memory" },
	{ "growth", LTTCTF_GROUP_MEMORY, HEAP_CALLS " mmap munmap mremap mprotect", "@memory" },
	{ "mappings", LTTCTF_GROUP_MEMORY, "mmap", "@memory" }, /* a part of two reports */
	{ "files", LTTCTF_GROUP_FILES,
	  "open/openat openat fopen/openat " TRANSFER_CALLS
	  " fclose/close creat pread/pread64 pwrite/pwrite64 copy_file_range fsync fdatasync "
	  "stat/newfstatat",
	  "@files" },
	{ "net", LTTCTF_GROUP_NET,
	  "socket connect accept accept4 bind send/sendto sendto sendmsg recv/recvfrom recvfrom recvmsg",
	  "@net,@files" },
	{ "net", LTTCTF_GROUP_FILES, TRANSFER_CALLS, "@net,@files" },
	{ "locks", LTTCTF_GROUP_LOCKS,
	  "pthread_mutex_lock pthread_mutex_unlock pthread_mutex_trylock pthread_mutex_timedlock "
	  "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait pthread_rwlock_rdlock "
	  "pthread_rwlock_wrlock pthread_rwlock_unlock",
	  "@locks" },
	{ "cpu", LTTCTF_GROUP_CPU, "sample time", "@cpu" },
};

struct search {
	struct shortfall *shortfall;
	struct dictionary parts; /* struct ctf_part */
	struct rule_list *choices; /* one for each period that had rules */
	size_t count;
	size_t capacity;
	struct dictionary limited; /* for each way in which events were limited, their names */
	bool has_any;
};

const char *choices_advice(const char *report)
{
	for (size_t i = 0; report && i < ARRAY_SIZE(needs); i++) {
		if (strcmp(report, needs[i].report) == 0)
			return needs[i].advice;
	}
	return NULL;
}

bool choices_leave_out_needs(const struct selection *selection, const char *report)
{
	bool takes_one = !choices_advice(report);

	for (const struct need *need = needs; need < needs + ARRAY_SIZE(needs); need++) {
		for (const char *call = need->calls; *call && strcmp(report, need->report) == 0;
		     call += strspn(call, " /")) {
			int length = (int)strcspn(call, " /");
			char *name =
				xformat("%s:%.*s", need->group == LTTCTF_GROUP_CPU ? "cpu" : "libc",
					length, call);

			takes_one |= selection_wants(
				selection,
				&(struct ctf_event_class){ .name = name,
							   .uri = pattern_group_uri(need->group) });
			free(name);
			call += length;
		}
	}
	return !takes_one;
}

static void add_option(struct buffer *out, const char *name, const char *value)
{
	char *word = value ? quote_for_shell(value) : NULL;
	char *option = xformat("%s%s%s%s%s", out->size ? " " : "", strlen(name) > 1 ? "--" : "-",
			       name, word ? " " : "", word ?: "");

	buffer_add_text(out, option);
	free(option);
	free(word);
}

char *choices_describe(const struct pairs *settings)
{
	struct buffer text = { 0 };

	FOR_EACH_PAIR(setting, settings) {
		char *excluded = xformat("!%s", setting->value);

		if (pair_is(setting, "enable") || pair_is(setting, "disable"))
			add_option(&text, "e",
				   pair_is(setting, "enable") ? setting->value : excluded);
		else if (!pair_is(setting, "implied"))
			add_option(&text, setting->name,
				   pair_is(setting, "stacks") ? NULL : setting->value);
		free(excluded);
	}
	buffer_add_byte(&text, '\0');
	return text.data;
}

static void add_choices(struct search *search, const struct ctf_recording *recording)
{
	for (size_t i = 0; i < recording->period_count; i++) {
		const struct pairs *settings = &recording->periods[i]->settings;
		struct rule_list choice = { 0 };

		FOR_EACH_PAIR(setting, settings) {
			if (is_rule_setting(setting->name))
				free(rule_list_set(&choice, setting->name, setting->value));
		}
		if (!settings->count)
			continue;
		search->choices = xgrow(search->choices, &search->capacity, search->count + 1,
					sizeof(choice));
		search->choices[search->count++] = choice;
	}
}

static bool takes(const struct pattern *pattern, const struct ctf_event_class *class)
{
	struct pattern included = *pattern;

	included.excludes = false;
	return selection_wants(&(struct selection){ .patterns = { &included, .count = 1 } }, class);
}

static bool is_limited(const struct rule *rule)
{
	return rule->filter || rule->sample_period ||
	       (rule->level_limit && rule->level_limit <= LTTCTF_LEVEL_DEBUG);
}

/* Some groups are recorded only for a pattern that names them. */
static bool can_reach(const struct pattern *pattern, const struct ctf_event_class *class)
{
	const char *uri = class->uri ?: "";

	if (strcmp(uri, pattern_group_uri(LTTCTF_GROUP_SYSCALLS)) == 0)
		return pattern_reaches_syscalls(pattern);
	return (strcmp(uri, pattern_group_uri(LTTCTF_GROUP_CPU)) != 0 &&
		strcmp(uri, pattern_group_uri(LTTCTF_GROUP_SCHED)) != 0) ||
	       pattern_reaches_outside(pattern);
}

/* Returns the rule that records most of these events, or NULL if none does. */
static const struct rule *deciding_rule(const struct rule_list *rules,
					const struct ctf_event_class *class)
{
	const struct rule *best = NULL;

	for (const struct rule *rule = rules->items; rule && rule < rules->items + rules->count;
	     rule++) {
		if (!takes(&rule->pattern, class))
			continue;
		if (rule->action == LTTCTF_RULE_EXCLUDE)
			best = NULL;
		else if (!can_reach(&rule->pattern, class))
			continue;
		else if (!best || is_limited(best))
			best = rule;
	}
	return best;
}

/* Takes a text to free, which continues a sentence that begins with the name. */
static void add_limited(struct search *search, const char *name, char *how)
{
	struct dictionary *names =
		dictionary_get(&search->limited, how, strlen(how), sizeof(*names));

	dictionary_intern(names, name, strlen(name));
	free(how);
}

static char *describe_limit(const struct rule *rule)
{
	struct rule limit = { LTTCTF_RULE_INCLUDE, rule->pattern, rule->filter, rule->level_limit,
			      .sample_period = rule->sample_period };
	struct pairs settings = { 0 };
	char *options;
	char *text;

	rule_describe(&limit, &settings);
	pairs_remove(&settings, "enable");
	options = choices_describe(&settings);
	text = xformat("recorded with %s", options);
	pairs_free(&settings);
	free(options);
	return text;
}

static bool part_has(const struct ctf_part *part, const struct ctf_event_class *class)
{
	char *lines = xstrdup(part->patterns);
	bool has = true;

	for (char *rest = lines, *line; has && (line = strsep(&rest, "\n"));) {
		struct selection selection = { 0 };

		if (*line)
			free(pattern_list_add(&selection.patterns, line));
		has = selection_wants(&selection, class);
		pattern_list_free(&selection.patterns);
	}
	free(lines);
	return has;
}

static bool covers(const struct ctf_part *one, const struct ctf_part *other)
{
	return one->range.begin <= other->range.begin && one->range.end >= other->range.end;
}

enum coverage { IN_NO_CHUNK, IN_SOME_CHUNKS, IN_ALL_CHUNKS };

/* One copy makes up for what another left out, if it is of the same chunk and the same time. */
static enum coverage find_coverage(const struct dictionary *parts,
				   const struct ctf_event_class *class)
{
	struct dictionary kept = { 0 }; /* by chunk, the longest part that has them */
	bool is_in_all = true;
	bool is_in_any;

	for (size_t i = 0; i < parts->count; i++) {
		const struct ctf_part *part = parts->values[i];
		const struct ctf_part **longest;

		if (!part_has(part, class))
			continue;
		longest = dictionary_get(&kept, part->chunk, strlen(part->chunk), sizeof(void *));
		if (!*longest || covers(part, *longest))
			*longest = part;
	}
	for (size_t i = 0; i < parts->count; i++) {
		const struct ctf_part *part = parts->values[i];
		const struct ctf_part **longest =
			dictionary_find(&kept, part->chunk, strlen(part->chunk));

		is_in_all &= part_has(part, class) ||
			     (*part->chunk && longest && covers(*longest, part));
	}
	is_in_any = kept.count;
	dictionary_free(&kept);
	return is_in_all ? IN_ALL_CHUNKS : is_in_any ? IN_SOME_CHUNKS : IN_NO_CHUNK;
}

static void check_needed(struct search *search, const struct ctf_event_class *class)
{
	enum coverage coverage = find_coverage(&search->parts, class);
	size_t chosen = 0;

	if (coverage == IN_NO_CHUNK) {
		dictionary_intern(&search->shortfall->unchosen, class->name, strlen(class->name));
		return;
	}
	for (size_t i = 0; i < search->count; i++) {
		const struct rule *rule = deciding_rule(&search->choices[i], class);

		chosen += rule != NULL;
		if (rule && is_limited(rule))
			add_limited(search, class->name, describe_limit(rule));
	}
	if (!chosen && search->shortfall->is_known) {
		dictionary_intern(&search->shortfall->unchosen, class->name, strlen(class->name));
		return;
	}
	search->has_any = true;
	if (coverage == IN_SOME_CHUNKS)
		add_limited(search, class->name, xstrdup("left out of some of these copies"));
	if (chosen && chosen < search->count)
		add_limited(search, class->name,
			    xstrdup("chosen for only a part of the recording"));
}

/* It grows with how much of these events the traces have. */
static size_t completeness(const struct search *search, const struct ctf_event_class *class)
{
	size_t sum = !search->count;

	for (size_t i = 0; i < search->count; i++) {
		const struct rule *rule = deciding_rule(&search->choices[i], class);

		sum += rule ? 2 - is_limited(rule) : 0;
	}
	return sum * find_coverage(&search->parts, class);
}

static void check_need(struct search *search, const struct need *need)
{
	const char *provider = need->group == LTTCTF_GROUP_CPU ? "cpu" : "libc";
	bool is_io = need->group == LTTCTF_GROUP_FILES || need->group == LTTCTF_GROUP_NET;

	for (const char *call = need->calls; *call; call += strspn(call, " ")) {
		int length = (int)strcspn(call, " ");
		int own = (int)strcspn(call, " /");
		int skipped = own < length ? own + 1 : 0;
		char *name = xformat("%s:%.*s", provider, own, call);
		char *system_name =
			xformat(LTTCTF_SYSCALL_PROVIDER "%.*s", length - skipped, call + skipped);
		const struct ctf_event_class plain = { .name = name,
						       .uri = pattern_group_uri(need->group) };
		const struct ctf_event_class system = {
			.name = system_name, .uri = pattern_group_uri(LTTCTF_GROUP_SYSCALLS)
		};

		check_needed(search,
			     is_io && completeness(search, &system) > completeness(search, &plain) ?
				     &system :
				     &plain);
		free(system_name);
		free(name);
		call += length;
	}
}

/* Returns whether the rule takes some event that the traces declare. */
static bool find_limited_event(const struct ctf_trace_set *set, const struct rule_list *rules,
			       const struct rule *rule, bool *decides)
{
	bool is_found = false;

	for (size_t i = 0; i < set->count && !*decides; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		for (size_t j = 0; metadata && !set->traces[i]->model && j < metadata->event_count;
		     j++) {
			const struct ctf_event_class *class = &metadata->events[j].class;

			if (strncmp(class->name, "lttctf:", strlen("lttctf:")) == 0 ||
			    !takes(&rule->pattern, class))
				continue;
			is_found = true;
			*decides |= deciding_rule(rules, class) == rule;
		}
	}
	return is_found;
}

/* A rule that has let no event through is judged by its own pattern, as if that were a name. */
static void check_rules(struct search *search, const struct ctf_trace_set *set,
			const struct rule_list *rules)
{
	for (size_t i = 0; i < rules->count; i++) {
		const struct rule *rule = &rules->items[i];
		const struct ctf_event_class own = {
			.name = rule->pattern.text, .uri = pattern_group_uri(rule->pattern.group)
		};
		bool decides = false;

		if (!is_limited(rule))
			continue;
		if (!find_limited_event(set, rules, rule, &decides))
			decides = (deciding_rule(rules, &own) ?: rule) == rule;
		if (decides)
			add_limited(search, strcmp(own.name, "*") == 0 ? "every event" : own.name,
				    describe_limit(rule));
	}
}

char *choices_list_names(const struct dictionary *names)
{
	size_t shown = names->count > NAMES_SHOWN + 1 ? NAMES_SHOWN : names->count;
	struct buffer text = { 0 };
	char *list;

	for (size_t i = 0; i < shown; i++) {
		buffer_add_text(&text, !i ? "" : i + 1 == names->count ? " and " : ", ");
		buffer_add_text(&text, dictionary_key(names->values[i]));
	}
	buffer_add_byte(&text, '\0');
	if (shown == names->count)
		return text.data;
	list = xformat("%s and %zu more", text.data, names->count - shown);
	free(text.data);
	return list;
}

static void add_reason(struct shortfall *shortfall, char *text)
{
	dictionary_intern(&shortfall->reasons, text, strlen(text));
	free(text);
}

static void explain_limits(struct search *search)
{
	for (size_t i = 0; i < search->limited.count; i++) {
		struct dictionary *names = search->limited.values[i];
		char *list = choices_list_names(names);

		add_reason(search->shortfall,
			   xformat("%s %s %s", list, names->count == 1 ? "was" : "were",
				   dictionary_key(names)));
		dictionary_free(names);
		free(list);
	}
	dictionary_free(&search->limited);
}

static void explain_pauses(struct shortfall *shortfall, const struct ctf_recording *recording)
{
	for (size_t i = 0; i < recording->period_count; i++) {
		if (!recording->periods[i]->settings.count)
			add_reason(shortfall, xformat("session \"%s\" recorded nothing for a while",
						      recording->name));
	}
	if (recording->lacks_periods)
		add_reason(shortfall,
			   xformat("the trace does not know all the rules that session \"%s\" had",
				   recording->name));
}

static void explain_copy(struct shortfall *shortfall, const struct ctf_selection *copy)
{
	char *filter = quote_for_shell(copy->filter);

	if (*copy->filter)
		add_reason(shortfall, xformat("this copy was made with --filter %s", filter));
	if (copy->has_range)
		add_reason(shortfall, xstrdup("this copy was cut with --begin or --end"));
	free(filter);
}

void shortfall_find(struct shortfall *shortfall, const struct ctf_trace_set *set,
		    const struct ctf_facts *facts, const char *report)
{
	struct search search = { .shortfall = shortfall };

	ctf_parts_add_set(&search.parts, set);
	shortfall->is_known = true;
	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_recording *recording = facts->traces[i].recording;

		shortfall->is_known &=
			!set->traces[i]->metadata ||
			(recording && recording->period_count && !recording->lacks_periods);
	}
	for (size_t i = 0; i < facts->recordings.count; i++)
		add_choices(&search, facts->recordings.values[i]);
	shortfall->is_known &= search.count > 0;
	for (size_t i = 0; report && i < ARRAY_SIZE(needs); i++) {
		if (strcmp(report, needs[i].report) == 0)
			check_need(&search, &needs[i]);
		/* The first need is what the report is about, and any other only adds to it. */
		shortfall->has_none |= shortfall->unchosen.count && !search.has_any;
	}
	for (size_t i = 0; i < search.count; i++) {
		if (!choices_advice(report))
			check_rules(&search, set, &search.choices[i]);
		rule_list_free(&search.choices[i]);
	}
	explain_limits(&search);
	for (size_t i = 0; i < facts->recordings.count; i++)
		explain_pauses(shortfall, facts->recordings.values[i]);
	for (size_t i = 0; i < facts->selections.count; i++)
		explain_copy(shortfall, facts->selections.values[i]);
	dictionary_free(&search.parts);
	free(search.choices);
}

void shortfall_free(struct shortfall *shortfall)
{
	dictionary_free(&shortfall->unchosen);
	dictionary_free(&shortfall->reasons);
}
