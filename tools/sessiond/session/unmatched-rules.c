#include "tools/sessiond/session/unmatched-rules.h"

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/filter-code.h"
#include "liblttctf/shared/glob.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/sys.h"
#include "liblttctf/shared/syscalls/describe.h"
#include "tools/filter/comparison.h"
#include "tools/protocol/probe.h"
#include "tools/sessiond/encode/event-class.h"
#include "tools/sessiond/session/rule-code.h"

struct rule_check {
	struct lttctf_rule rule;
	char *pattern;
	char *field; /* a field or a comparison in the rule's filter, or NULL to check the pattern
		      */
	bool is_comparison;
	const char *problem; /* why the comparison cannot hold */
	bool name_is_matched; /* the pattern has matched a name */
	bool is_matched;
	bool has_seen_syscalls;
	struct nearest nearest;
	char *example; /* an event that the pattern matched, with its fields */
};

static bool is_same(const struct rule_check *one, const struct rule_check *other)
{
	return one->rule.action == other->rule.action &&
	       one->rule.level_limit == other->rule.level_limit &&
	       !one->rule.longer_than_ns == !other->rule.longer_than_ns &&
	       strcmp(one->pattern, other->pattern) == 0 &&
	       strcmp(one->field ?: "", other->field ?: "") == 0;
}

static const struct rule_check *find(const struct unmatched_rules *unmatched,
				     const struct rule_check *wanted)
{
	for (size_t i = 0; i < unmatched->count; i++) {
		if (is_same(&unmatched->checks[i], wanted))
			return &unmatched->checks[i];
	}
	return NULL;
}

static void add(struct unmatched_rules *unmatched, const struct unmatched_rules *old,
		const struct rule *rule, char *field, bool is_comparison)
{
	struct rule_check check = { rule_head(rule), rule->pattern.text, field,
				    .is_comparison = is_comparison };
	const struct rule_check *known = find(old, &check);

	if (find(unmatched, &check))
		return;
	check.pattern = xstrdup(check.pattern);
	check.field = field ? xstrdup(field) : NULL;
	check.is_matched = known && known->is_matched;
	unmatched->checks =
		xgrow(unmatched->checks, &unmatched->capacity, unmatched->count + 1, sizeof(check));
	unmatched->checks[unmatched->count++] = check;
}

void unmatched_rules_update(struct unmatched_rules *unmatched, const struct rule_list *rules)
{
	struct unmatched_rules old = *unmatched;

	*unmatched = (struct unmatched_rules){ 0 };
	for (size_t i = 0; i < rules->count; i++) {
		const struct rule *rule = &rules->items[i];
		struct filter filter = { 0 };

		if (!rule->pattern.is_implied)
			add(unmatched, &old, rule, NULL, false);
		if (rule->filter)
			free(filter_add(&filter, rule->filter));
		for (size_t j = 0; j < filter.count; j++) {
			if (filter.nodes[j].op == LTTCTF_OP_FIELD ||
			    filter.nodes[j].op == LTTCTF_OP_MEMBER)
				add(unmatched, &old, rule, filter.nodes[j].text, false);
			else if (comparison_with_literal(&filter.nodes[j],
							 &(struct comparison){ 0 }))
				add(unmatched, &old, rule, filter.nodes[j].source, true);
		}
		filter_free(&filter);
	}
	unmatched_rules_free(&old);
}

static void suggest_name(struct rule_check *check, const struct lttctf_descriptor *event)
{
	char *name = xstrdup(lttctf_descriptor_name(event));
	char *suffix = strrchr(name, '_');

	nearest_consider(&check->nearest, check->pattern, name);
	if (suffix && *lttctf_role_suffix(event->role)) {
		*suffix = '\0';
		nearest_consider(&check->nearest, check->pattern, name);
	}
	free(name);
}

static char *describe_fields(const struct lttctf_event_layout *layout)
{
	struct buffer text = { 0 };

	buffer_add_text(&text, layout->name);
	for (size_t i = 0; i < layout->field_count; i++) {
		buffer_add_text(&text, i ? ", " : " has ");
		buffer_add_text(&text, layout->fields[i].name);
	}
	buffer_add_text(&text, layout->field_count ? "" : " has no fields");
	buffer_add_byte(&text, '\0');
	return text.data;
}

static void check_comparison(struct rule_check *check, const struct lttctf_event_layout *layout)
{
	const struct ctf_type *type = NULL;
	struct comparison comparison;
	struct filter filter = { 0 };
	struct arena arena = { 0 };

	free(filter_add(&filter, check->field));
	if (filter.count && comparison_with_literal(&filter.nodes[filter.count - 1], &comparison))
		type = filter_field_type(comparison.field, comparison.field_end,
					 event_class_fields(&arena, layout));
	if (type) {
		check->problem = comparison_problem(&comparison, type);
		check->is_matched = !check->problem;
	}
	arena_free(&arena);
	filter_free(&filter);
}

static void check_event(struct rule_check *check, const struct lttctf_descriptor *event,
			const struct lttctf_event_layout *layout)
{
	const char *glob = check->rule.group ? "*" : check->pattern;
	struct lttctf_rule by_name = check->rule;

	by_name.level_limit = 0;
	if (!lttctf_rule_matches(&by_name, glob, event)) {
		if (!check->field && !check->rule.group)
			suggest_name(check, event);
		return;
	}
	if (check->is_comparison)
		return check_comparison(check, layout);
	if (check->field && !check->name_is_matched)
		check->example = describe_fields(layout);
	check->name_is_matched = true;
	if (!check->field)
		check->is_matched =
			lttctf_rule_matches(&check->rule, glob, event) &&
			(!check->rule.longer_than_ns || lttctf_role_begins(event->role));
	for (size_t i = 0; check->field && i < layout->field_count; i++) {
		const struct lttctf_field *field = &layout->fields[i];
		size_t length = strlen(field->name);

		if (strncmp(check->field, field->name, length) == 0)
			check->is_matched |=
				!check->field[length] ||
				(lttctf_type_is_list(field->type) &&
				 strcmp(check->field + length, LTTCTF_LENGTH_SUFFIX) == 0);
		nearest_consider(&check->nearest, check->field, field->name);
	}
}

static bool any_unmatched(const struct unmatched_rules *unmatched)
{
	for (size_t i = 0; i < unmatched->count; i++) {
		if (!unmatched->checks[i].is_matched)
			return true;
	}
	return false;
}

static void check_syscalls(struct rule_check *check)
{
	union lttctf_syscall_descriptor event;
	struct lttctf_event_layout layout;

	for (unsigned int i = 0; i < 2 * LTTCTF_SYSCALL_ROWS && !check->is_matched; i++) {
		if (!lttctf_syscalls[i / 2].name[0])
			continue;
		lttctf_syscall_describe(&event, i / 2,
					i % 2 ? LTTCTF_ROLE_SPAN_END : LTTCTF_ROLE_SPAN_BEGIN);
		if (lttctf_descriptor_parse(&event.head, sizeof(event), &layout))
			check_event(check, &event.head, &layout);
	}
}

static bool is_about_syscalls(const struct rule_check *check)
{
	return pattern_reaches_syscalls(
		&(struct pattern){ check->pattern, .group = check->rule.group });
}

/* A file lists only the system calls that were made, but any other would have been seen too. */
static void check_listed_event(struct rule_check *check, const struct lttctf_descriptor *event,
			       const struct lttctf_event_layout *layout)
{
	bool is_syscall =
		!strncmp(layout->name, LTTCTF_SYSCALL_PROVIDER, strlen(LTTCTF_SYSCALL_PROVIDER));

	if (is_syscall && is_about_syscalls(check) && !check->has_seen_syscalls) {
		check->has_seen_syscalls = true;
		check_syscalls(check);
	}
	/* Under --data an end has one more field than the table gives it. */
	if (!check->is_matched && (is_syscall || !is_about_syscalls(check)))
		check_event(check, event, layout);
}

void unmatched_rules_check_file(struct unmatched_rules *unmatched, const struct buffer_file *file)
{
	struct lttctf_descriptor *event;
	struct lttctf_event_layout layout;
	uint64_t offset = 0;

	while (any_unmatched(unmatched) &&
	       (event = buffer_file_read_descriptor(file, lttctf_id_of_offset(offset)))) {
		bool is_chosen_by_rules = event->group != LTTCTF_GROUP_JOURNAL &&
					  lttctf_descriptor_parse(event, event->size, &layout);

		for (size_t i = 0; is_chosen_by_rules && i < unmatched->count; i++) {
			if (!unmatched->checks[i].is_matched)
				check_listed_event(&unmatched->checks[i], event, &layout);
		}
		offset += lttctf_round_up(event->size, LTTCTF_DESCRIPTOR_ALIGNMENT);
		free(event);
	}
}

static char *describe_field(const struct rule_check *check)
{
	if (check->problem)
		return xformat("`%s` can never hold: %s", check->field, check->problem);
	if (!check->name_is_matched)
		return NULL;
	return nearest_message(&check->nearest,
			       xformat("no event of \"%s\" has the filter's field \"%s\"",
				       check->pattern, check->field),
			       check->example);
}

static char *describe_outside(const struct rule_check *check)
{
	static const char *const names[] = { PROBE_EVENT_NAMES };
	const char *pattern = check->pattern;
	struct nearest nearest = { 0 };
	bool is_known = check->rule.group;
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		is_known |= lttctf_glob_match(pattern, strlen(pattern), names[i], strlen(names[i]));
		nearest_consider(&nearest, pattern, names[i]);
	}
	if (is_known)
		text = xformat("no event matched \"%s\", since no process could be observed",
			       pattern);
	else if (nearest.name && !check->nearest.name)
		text = nearest_message(&nearest, xformat("no event matched \"%s\"", pattern), NULL);
	nearest_free(&nearest);
	return text;
}

/* For a pattern that no process has recorded any system call under. */
static char *describe_syscalls(const struct rule_check *check)
{
	struct rule_check in_table = { .rule = check->rule, .pattern = check->pattern };
	char *text = NULL;

	check_syscalls(&in_table);
	if (!in_table.name_is_matched)
		text = nearest_message(
			&in_table.nearest, xformat("no event matched \"%s\"", check->pattern),
			"system calls have the kernel's names, as in syscall:openat");
	else if (check->rule.action != LTTCTF_RULE_EXCLUDE)
		text = xformat("no event matched \"%s\", since no program's system calls were "
			       "traced; a program's code is rewritten only if the rule is there "
			       "when it starts",
			       check->pattern);
	nearest_free(&in_table.nearest);
	return text;
}

static char *describe_pattern(const struct rule_check *check)
{
	const char *pattern = check->pattern;
	char *text;

	if (check->name_is_matched && check->rule.longer_than_ns)
		return xformat("\"%s\" is no span, so %s never holds; use --filter", pattern,
			       check->rule.fires_while_open ? "--open-for" : "--longer-than");
	if (check->name_is_matched)
		return xformat("no event of \"%s\" is as severe as --level asks", pattern);
	if (is_about_syscalls(check))
		return describe_syscalls(check);
	/* An exclusion that matches nothing is harmless, unless it looks like a typing mistake. */
	if (check->rule.action == LTTCTF_RULE_EXCLUDE && !check->nearest.name)
		return NULL;
	if (pattern_reaches_outside(
		    &(struct pattern){ check->pattern, .group = check->rule.group }) &&
	    (text = describe_outside(check)))
		return text;
	if (check->rule.group == LTTCTF_GROUP_FUNCTIONS)
		return xformat(
			"no event matched \"%s\"; use --function, or build the program with -finstrument-functions",
			pattern);
	if (check->rule.group)
		return xformat(
			"no event matched \"%s\", since no program with the shim made such a call",
			pattern);
	if (pattern_reaches_usdt(&(struct pattern){ .text = check->pattern }))
		return xformat(
			"no event matched \"%s\"; `lttctf list FILE` shows the probes of a program or "
			"a library, and one that is running already needs `lttctf record -p`",
			pattern);
	if (!check->nearest.name && strncmp(pattern, "call:", strlen("call:")) == 0)
		return xformat("no event matched \"%s\"; such events come from --call PROTOTYPE",
			       pattern);
	return nearest_message(
		&check->nearest, xformat("no event matched \"%s\"", pattern),
		strpbrk(pattern, ":*") ? NULL : "names look like libc:malloc or app:request");
}

void unmatched_rules_report(const struct unmatched_rules *unmatched, const char *prefix,
			    struct pairs *reply)
{
	for (size_t i = 0; i < unmatched->count; i++) {
		const struct rule_check *check = &unmatched->checks[i];
		char *text = check->is_matched ? NULL :
			     check->field      ? describe_field(check) :
						 describe_pattern(check);

		if (text)
			pairs_adopt(reply, "notice", xformat("%s%s", prefix, text));
		free(text);
	}
}

void unmatched_rules_free(struct unmatched_rules *unmatched)
{
	for (size_t i = 0; i < unmatched->count; i++) {
		free(unmatched->checks[i].pattern);
		free(unmatched->checks[i].field);
		free(unmatched->checks[i].example);
		nearest_free(&unmatched->checks[i].nearest);
	}
	free(unmatched->checks);
}
