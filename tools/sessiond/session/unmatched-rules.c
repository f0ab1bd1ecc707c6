#include "tools/sessiond/session/unmatched-rules.h"

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/filter-code.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/sys.h"
#include "tools/filter/filter.h"
#include "tools/sessiond/session/rule-code.h"

struct doubt {
	struct lttctf_rule rule;
	char *pattern;
	char *field; /* NULL for the pattern itself */
	bool has_event; /* the pattern has matched a name */
	bool is_settled;
	struct nearest nearest;
	char *example; /* of an event that it matched, with the fields that there are */
};

static bool is_same(const struct doubt *one, const struct doubt *other)
{
	return one->rule.action == other->rule.action &&
	       one->rule.level_limit == other->rule.level_limit &&
	       !one->rule.longer_than_ns == !other->rule.longer_than_ns &&
	       strcmp(one->pattern, other->pattern) == 0 &&
	       strcmp(one->field ?: "", other->field ?: "") == 0;
}

static const struct doubt *find(const struct audit *audit, const struct doubt *wanted)
{
	for (size_t i = 0; i < audit->count; i++) {
		if (is_same(&audit->doubts[i], wanted))
			return &audit->doubts[i];
	}
	return NULL;
}

static void add(struct audit *audit, const struct audit *old, const struct rule *rule, char *field)
{
	struct doubt doubt = { rule_head(rule), rule->pattern.text, .field = field };
	const struct doubt *known = find(old, &doubt);

	if (find(audit, &doubt))
		return;
	doubt.pattern = xstrdup(doubt.pattern);
	doubt.field = field ? xstrdup(field) : NULL;
	doubt.is_settled = known && known->is_settled;
	audit->doubts = xgrow(audit->doubts, &audit->capacity, audit->count + 1, sizeof(doubt));
	audit->doubts[audit->count++] = doubt;
}

void audit_follow_rules(struct audit *audit, const struct rule_list *rules)
{
	struct audit old = *audit;

	*audit = (struct audit){ 0 };
	for (size_t i = 0; i < rules->count; i++) {
		const struct rule *rule = &rules->items[i];
		struct filter filter = { 0 };

		if (!rule->pattern.is_implied)
			add(audit, &old, rule, NULL);
		if (rule->filter)
			free(filter_add(&filter, rule->filter));
		for (size_t j = 0; j < filter.count; j++) {
			if (filter.nodes[j].op == FILTER_FIELD ||
			    filter.nodes[j].op == FILTER_MEMBER)
				add(audit, &old, rule, filter.nodes[j].text);
		}
		filter_free(&filter);
	}
	audit_free(&old);
}

static void consider_name(struct doubt *doubt, const struct lttctf_descriptor *event)
{
	char *name = xstrdup(lttctf_descriptor_name(event));
	char *suffix = strrchr(name, '_');

	nearest_consider(&doubt->nearest, doubt->pattern, name);
	if (suffix &&
	    (event->role == LTTCTF_ROLE_SPAN_BEGIN || event->role == LTTCTF_ROLE_SPAN_END)) {
		*suffix = '\0';
		nearest_consider(&doubt->nearest, doubt->pattern, name);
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

static void consider(struct doubt *doubt, const struct lttctf_descriptor *event,
		     const struct lttctf_event_layout *layout)
{
	const char *glob = doubt->rule.group ? "*" : doubt->pattern;
	struct lttctf_rule by_name = doubt->rule;

	by_name.level_limit = 0;
	if (!lttctf_rule_matches(&by_name, glob, event)) {
		if (!doubt->field && !doubt->rule.group)
			consider_name(doubt, event);
		return;
	}
	if (doubt->field && !doubt->has_event)
		doubt->example = describe_fields(layout);
	doubt->has_event = true;
	if (!doubt->field)
		doubt->is_settled =
			lttctf_rule_matches(&doubt->rule, glob, event) &&
			(!doubt->rule.longer_than_ns || event->role == LTTCTF_ROLE_SPAN_BEGIN);
	for (size_t i = 0; doubt->field && i < layout->field_count; i++) {
		const struct lttctf_field *field = &layout->fields[i];
		size_t length = strlen(field->name);

		if (strncmp(doubt->field, field->name, length) == 0)
			doubt->is_settled |=
				!doubt->field[length] ||
				(lttctf_type_is_list(field->type) &&
				 strcmp(doubt->field + length, LTTCTF_LENGTH_SUFFIX) == 0);
		nearest_consider(&doubt->nearest, doubt->field, field->name);
	}
}

static bool has_doubts(const struct audit *audit)
{
	for (size_t i = 0; i < audit->count; i++) {
		if (!audit->doubts[i].is_settled)
			return true;
	}
	return false;
}

void audit_file(struct audit *audit, const struct buffer_file *file)
{
	struct lttctf_descriptor *event;
	struct lttctf_event_layout layout;
	uint64_t offset = 0;

	while (has_doubts(audit) &&
	       (event = buffer_file_read_descriptor(file, lttctf_id_at(offset)))) {
		bool is_chosen_by_rules = event->group != LTTCTF_GROUP_JOURNAL &&
					  lttctf_descriptor_parse(event, event->size, &layout);

		for (size_t i = 0; is_chosen_by_rules && i < audit->count; i++) {
			if (!audit->doubts[i].is_settled)
				consider(&audit->doubts[i], event, &layout);
		}
		offset += lttctf_round_up(event->size, LTTCTF_DESCRIPTOR_ALIGNMENT);
		free(event);
	}
}

static char *describe_field(const struct doubt *doubt)
{
	if (!doubt->has_event)
		return NULL;
	return nearest_message(&doubt->nearest,
			       xformat("no event of \"%s\" has the filter's field \"%s\"",
				       doubt->pattern, doubt->field),
			       doubt->example);
}

static char *describe_pattern(const struct doubt *doubt)
{
	const char *pattern = doubt->pattern;

	if (doubt->has_event && doubt->rule.longer_than_ns)
		return xformat("\"%s\" is no span, so --longer-than never holds; use --filter",
			       pattern);
	if (doubt->has_event)
		return xformat("no event of \"%s\" is as severe as --level asks", pattern);
	/* Leaving out what never happens does no harm, unless something else was meant. */
	if (doubt->rule.action == LTTCTF_RULE_EXCLUDE && !doubt->nearest.name)
		return NULL;
	if (doubt->rule.group == LTTCTF_GROUP_FUNCTIONS)
		return xformat(
			"no event matched \"%s\"; build the program with -finstrument-functions",
			pattern);
	if (doubt->rule.group)
		return xformat(
			"no event matched \"%s\", since no program with the shim made such a call",
			pattern);
	if (!doubt->nearest.name && strncmp(pattern, "call:", strlen("call:")) == 0)
		return xformat("no event matched \"%s\"; such events come from --call PROTOTYPE",
			       pattern);
	return nearest_message(
		&doubt->nearest, xformat("no event matched \"%s\"", pattern),
		strpbrk(pattern, ":*") ? NULL : "names look like libc:malloc or app:request");
}

void audit_report(const struct audit *audit, const char *prefix, struct pairs *reply)
{
	for (size_t i = 0; i < audit->count; i++) {
		const struct doubt *doubt = &audit->doubts[i];
		char *text = doubt->is_settled ? NULL :
			     doubt->field      ? describe_field(doubt) :
						 describe_pattern(doubt);

		if (text)
			pairs_give(reply, "notice", xformat("%s%s", prefix, text));
		free(text);
	}
}

void audit_free(struct audit *audit)
{
	for (size_t i = 0; i < audit->count; i++) {
		free(audit->doubts[i].pattern);
		free(audit->doubts[i].field);
		free(audit->doubts[i].example);
		nearest_free(&audit->doubts[i].nearest);
	}
	free(audit->doubts);
}
