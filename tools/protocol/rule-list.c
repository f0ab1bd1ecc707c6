#include "tools/protocol/rule-list.h"

#include <strings.h>

#include "tools/common/units.h"
#include "tools/filter/compile.h"

static const char *const action_names[] = {
	[LTTCTF_RULE_INCLUDE] = "enable",
	[LTTCTF_RULE_EXCLUDE] = "disable",
	[LTTCTF_RULE_TRIGGER] = "snapshot-on",
};

static const char *const level_names[][2] = {
	{ "emerg", "emergency" }, { "alert", "alert" },	 { "crit", "critical" },
	{ "err", "error" },	  { "warning", "warn" }, { "notice", "notice" },
	{ "info", "info" },	  { "debug", "debug" },
};

static void rule_free(struct rule *rule)
{
	free(rule->pattern.text);
	free(rule->filter);
}

static bool is_superseded(const struct rule *old, const struct rule *latest)
{
	const struct pattern *pattern = &latest->pattern;
	bool is_same = pattern->group ? pattern->group == old->pattern.group :
					strcmp(pattern->text, old->pattern.text) == 0;

	if (latest->action == LTTCTF_RULE_EXCLUDE)
		return is_same || strcmp(pattern->text, "*") == 0;
	/* Several triggers may watch one event, each with its own condition. */
	return is_same && latest->action == LTTCTF_RULE_INCLUDE &&
	       old->action == LTTCTF_RULE_INCLUDE;
}

static void add_rule(struct rule_list *list, enum lttctf_rule_action action, struct pattern pattern)
{
	struct rule rule = { .action = action, .pattern = pattern };
	size_t first_recent = list->count - list->recent_count;
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		/* A `disable` with nothing before it has nothing to cancel. */
		if (is_superseded(&list->items[i], &rule) ||
		    (!kept && list->items[i].action == LTTCTF_RULE_EXCLUDE)) {
			rule_free(&list->items[i]);
			list->recent_count -= i >= first_recent;
		} else {
			list->items[kept++] = list->items[i];
		}
	}
	list->count = kept;
	if (!kept && action == LTTCTF_RULE_EXCLUDE)
		return;
	rule.pattern.text = xstrdup(pattern.text);
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(rule));
	list->items[list->count++] = rule;
	list->recent_count++;
}

/* Exclusions come last, so that they win wherever they were typed. */
static char *add_rules(struct rule_list *list, enum lttctf_rule_action action,
		       const struct pattern_list *patterns)
{
	size_t exclusions = 0;

	for (size_t i = 0; i < patterns->count; i++)
		exclusions += patterns->items[i].excludes;
	if (exclusions && action != LTTCTF_RULE_INCLUDE)
		return xformat("%s takes no pattern with a !; name the events themselves",
			       action_names[action]);
	if (list->count + patterns->count > MAX_RULES)
		return xformat("a session can have %d patterns; use globs to make them fewer",
			       MAX_RULES);
	list->recent_count = 0;
	if (exclusions == patterns->count)
		add_rule(list, action, (struct pattern){ .text = "*", .is_implied = true });
	for (size_t i = 0; i < patterns->count; i++) {
		if (!patterns->items[i].excludes)
			add_rule(list, action, patterns->items[i]);
	}
	for (size_t i = 0; i < patterns->count; i++) {
		if (patterns->items[i].excludes)
			add_rule(list, LTTCTF_RULE_EXCLUDE, patterns->items[i]);
	}
	return NULL;
}

static char *set_filter(struct rule *rule, const char *value)
{
	char *both = rule->filter ? xformat("(%s) && (%s)", rule->filter, value) : xstrdup(value);
	struct buffer code = { 0 };
	char *error = filter_compile(value, &code);

	if (!error && rule->filter)
		error = filter_compile(both, &code);
	free(code.data);
	free(rule->filter);
	rule->filter = both;
	return error;
}

static char *set_level(struct rule *rule, const char *value)
{
	uint64_t number = ARRAY_SIZE(level_names);

	for (size_t i = 0; i < ARRAY_SIZE(level_names); i++) {
		if (!strcasecmp(value, level_names[i][0]) || !strcasecmp(value, level_names[i][1]))
			number = i;
	}
	if (number == ARRAY_SIZE(level_names) && !parse_count(value, number - 1, &number))
		return xformat("--level cannot be \"%s\"; choose emerg, alert, crit, err, warning, "
			       "notice, info or debug",
			       value);
	rule->level_limit = number + 1;
	return NULL;
}

static char *set_sample(struct rule *rule, const char *value)
{
	const char *slash = strchr(value, '/');
	char *share = slash ? must_have(strndup(value, slash - value)) : xstrdup("1");
	uint64_t one = 0;
	uint64_t period = 0;

	parse_count(share, 1, &one);
	free(share);
	if (!one || !parse_count(slash ? slash + 1 : value, UINT32_MAX, &period) || !period)
		return xformat("--sample cannot be \"%s\"; give a share such as 1/100", value);
	rule->sample_period = period > 1 ? period : 0;
	return NULL;
}

static char *set_time_limit(struct rule *rule, const char *option, const char *value)
{
	if (rule->action != LTTCTF_RULE_TRIGGER)
		return xformat("%s belongs after --snapshot-on and the name of a span", option);
	if (!parse_duration(value, &rule->longer_than_ns) || !rule->longer_than_ns)
		return xformat("%s cannot be \"%s\"; give a time such as 250ms", option, value);
	return NULL;
}

static char *set_longer_than(struct rule *rule, const char *value)
{
	rule->fires_while_open = false;
	return set_time_limit(rule, "--longer-than", value);
}

static char *set_open_for(struct rule *rule, const char *value)
{
	rule->fires_while_open = true;
	return set_time_limit(rule, "--open-for", value);
}

static char *set_stacks(struct rule *rule, const char *value)
{
	return parse_switch("stacks", value, &rule->wants_stacks);
}

static char *set_implied(struct rule *rule, const char *value)
{
	size_t length = strlen(rule->pattern.text);

	/* It may be several, joined by commas. */
	for (const char *at = value; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
		rule->pattern.is_implied |=
			strcspn(at, ",") == length && strncmp(at, rule->pattern.text, length) == 0;
	return NULL;
}

static const struct qualifier {
	const char *name;
	char *(*set)(struct rule *rule, const char *value);
} qualifiers[] = {
	{ "filter", set_filter },	    { "level", set_level },
	{ "sample", set_sample },	    { "stacks", set_stacks },
	{ "longer-than", set_longer_than }, { "open-for", set_open_for },
	{ "implied", set_implied },
};

static const struct qualifier *find_qualifier(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		if (strcmp(name, qualifiers[i].name) == 0)
			return &qualifiers[i];
	}
	return NULL;
}

static int find_action(const char *name)
{
	for (int action = LTTCTF_RULE_INCLUDE; action <= LTTCTF_RULE_TRIGGER; action++) {
		if (strcmp(name, action_names[action]) == 0)
			return action;
	}
	return 0;
}

bool is_rule_setting(const char *name)
{
	return find_action(name) || find_qualifier(name);
}

static char *qualify(struct rule_list *list, const struct qualifier *qualifier, const char *value)
{
	size_t first = list->count - list->recent_count;
	char *error = NULL;

	if (!list->recent_count || list->items[first].action == LTTCTF_RULE_EXCLUDE)
		return xformat("%s belongs after the enable or snapshot-on that it qualifies",
			       qualifier->name);
	for (size_t i = first; i < list->count && !error; i++) {
		if (list->items[i].action != LTTCTF_RULE_EXCLUDE)
			error = qualifier->set(&list->items[i], value);
	}
	return error;
}

char *rule_list_set(struct rule_list *list, const char *name, const char *value)
{
	struct pattern_list patterns = { 0 };
	char *error;

	if (!find_action(name))
		return qualify(list, find_qualifier(name), value);
	error = pattern_list_add(&patterns, value) ?: add_rules(list, find_action(name), &patterns);
	pattern_list_free(&patterns);
	return error;
}

void rule_describe(const struct rule *rule, struct pairs *out)
{
	const char *text = rule->pattern.text;

	/* What is left of !!x is a name, and must not be read as an exclusion again. */
	pairs_adopt(out, action_names[rule->action],
		    xformat("%s%s", text[0] == '!' ? "\\" : "", text));
	if (rule->filter)
		pairs_add(out, "filter", rule->filter);
	if (rule->level_limit)
		pairs_add(out, "level", level_names[rule->level_limit - 1][0]);
	if (rule->sample_period)
		pairs_adopt(out, "sample", xformat("1/%u", rule->sample_period));
	if (rule->longer_than_ns)
		pairs_add(out, rule->fires_while_open ? "open-for" : "longer-than",
			  format_exact_duration(rule->longer_than_ns).text);
	if (rule->wants_stacks)
		pairs_add(out, "stacks", "yes");
	if (rule->pattern.is_implied && strcmp(rule->pattern.text, "*") != 0)
		pairs_add(out, "implied", rule->pattern.text);
}

void rule_list_free(struct rule_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		rule_free(&list->items[i]);
	free(list->items);
	*list = (struct rule_list){ 0 };
}
