#include "liblttctf/shared/usdt-event.h"

#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/usdt-name.h"

static bool is_for_probes(const struct lttctf_rule_cursor *cursor, uint32_t sessions)
{
	uint8_t action = cursor->rule.action;

	return (sessions >> cursor->rule.session & 1) &&
	       (action == LTTCTF_RULE_INCLUDE || action == LTTCTF_RULE_TRIGGER) &&
	       lttctf_usdt_is_pattern(cursor->glob, cursor->rule.glob_length);
}

bool lttctf_usdt_is_wanted(const struct lttctf_control *control, uint32_t sessions)
{
	struct lttctf_rule_cursor cursor;
	bool is_wanted;

	do {
		is_wanted = false;
		for (cursor = lttctf_rules_begin(control); lttctf_rules_next(&cursor);)
			is_wanted |= is_for_probes(&cursor, sessions);
	} while (!lttctf_rules_unchanged(&cursor));
	return is_wanted;
}

static void match_rules(const struct lttctf_control *control, uint32_t sessions,
			struct lttctf_usdt_site *site)
{
	union lttctf_usdt_descriptor descriptor;
	struct lttctf_rule_cursor cursor;
	uint32_t strings;

	lttctf_usdt_describe(site, NULL, &descriptor);
	do {
		site->sessions = site->strings = 0;
		for (cursor = lttctf_rules_begin(control); lttctf_rules_next(&cursor);) {
			if (!lttctf_rule_matches(&cursor.rule, cursor.glob, &descriptor.head))
				continue;
			site->sessions &= ~(1U << cursor.rule.session);
			if (!is_for_probes(&cursor, sessions))
				continue;
			lttctf_usdt_read_strings(cursor.glob, cursor.rule.glob_length, &strings);
			site->sessions |= 1U << cursor.rule.session;
			site->strings |= strings;
		}
	} while (!lttctf_rules_unchanged(&cursor));
}

static bool has_other_half(const struct lttctf_usdt_site *site,
			   const struct lttctf_usdt_site *sites, size_t count)
{
	struct lttctf_usdt_half half = lttctf_usdt_half_of(site->name, strlen(site->name));

	for (size_t i = 0; half.role && i < count; i++) {
		if ((sites[i].sessions & site->sessions) &&
		    strncmp(sites[i].name, site->name, half.stem_length) == 0 &&
		    strcmp(sites[i].name + half.stem_length, half.other_suffix) == 0 &&
		    strcmp(sites[i].provider, site->provider) == 0)
			return true;
	}
	return false;
}

void lttctf_usdt_choose(const struct lttctf_control *control, uint32_t sessions,
			struct lttctf_usdt_site *sites, size_t count)
{
	for (size_t i = 0; i < count; i++)
		match_rules(control, sessions, &sites[i]);
	for (struct lttctf_usdt_site *site = sites; site < sites + count; site++) {
		if (site->sessions && has_other_half(site, sites, count))
			site->role = lttctf_usdt_half_of(site->name, strlen(site->name)).role;
	}
}

static uint64_t add_to_hash(uint64_t hash, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
	return hash;
}

uint64_t lttctf_usdt_span_key(const struct lttctf_usdt_site *site)
{
	uint64_t hash = add_to_hash(1, site->provider, strlen(site->provider) + 1);

	return add_to_hash(hash, site->name, lttctf_usdt_half_of(site->name, strlen(site->name)).stem_length) ?:
		       1;
}

static bool is_string(const struct lttctf_usdt_site *site,
		      const struct lttctf_usdt_argument *argument, unsigned int index)
{
	return (site->strings >> index & 1) && (argument->type & LTTCTF_TYPE_INTEGER) &&
	       lttctf_usdt_bytes(argument) == sizeof(char *);
}

uint32_t lttctf_usdt_keep_fields(const struct lttctf_usdt_site *site,
				 struct lttctf_usdt_arguments *arguments)
{
	unsigned int kept = 0;
	uint32_t strings = 0;

	for (unsigned int i = 0; i < arguments->count; i++) {
		if (arguments->items[i].place == LTTCTF_USDT_UNKNOWN)
			continue;
		strings |= (uint32_t)is_string(site, &arguments->items[i], i) << kept;
		arguments->items[kept++] = arguments->items[i];
	}
	arguments->count = kept;
	return strings;
}

void lttctf_usdt_describe(const struct lttctf_usdt_site *site,
			  const struct lttctf_usdt_arguments *arguments,
			  union lttctf_usdt_descriptor *descriptor)
{
	struct lttctf_descriptor *head = &descriptor->head;
	struct lttctf_string_builder text = lttctf_string_start(
		descriptor->bytes + sizeof(*head), sizeof(descriptor->bytes) - sizeof(*head));

	*head = (struct lttctf_descriptor){ .version = LTTCTF_DESCRIPTOR_VERSION,
					    .level = LTTCTF_LEVEL_DEBUG,
					    .group = LTTCTF_GROUP_USDT,
					    .role = site->role };
	lttctf_string_add(&text, LTTCTF_USDT_PREFIX);
	lttctf_string_add(&text, site->provider);
	lttctf_string_add(&text, ":");
	lttctf_string_add(&text, site->name);
	text.next++;
	for (unsigned int i = 0; arguments && i < arguments->count; i++) {
		const struct lttctf_usdt_argument *argument = &arguments->items[i];

		if (argument->place == LTTCTF_USDT_UNKNOWN)
			continue;
		*text.next++ =
			(char)(is_string(site, argument, i) ? LTTCTF_TYPE_STRING : argument->type);
		lttctf_string_add(&text, "arg");
		lttctf_string_add_number(&text, i, 10);
		text.next++;
		head->field_count++;
	}
	head->size = text.next - descriptor->bytes;
}
