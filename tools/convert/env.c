#include "tools/convert/env.h"

#include <string.h>

static const struct ctf_metadata *first_metadata(const struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		if (set->traces[i]->metadata)
			return set->traces[i]->metadata;
	}
	return NULL;
}

static bool are_equal(const struct ctf_env_entry *one, const struct ctf_env_entry *other)
{
	if (!one || !other)
		return one == other;
	if (one->text && other->text)
		return strcmp(one->text, other->text) == 0;
	return one->text == other->text && one->number == other->number;
}

bool env_is_shared(const struct ctf_trace_set *set, const char *name)
{
	const struct ctf_metadata *first = first_metadata(set);

	for (size_t i = 0; i < set->count; i++) {
		const struct ctf_metadata *metadata = set->traces[i]->metadata;

		if (metadata && metadata != first &&
		    !are_equal(ctf_metadata_env(first, name), ctf_metadata_env(metadata, name)))
			return false;
	}
	return true;
}

struct env env_merge(struct arena *arena, const struct ctf_trace_set *set,
		     const struct ctf_env_entry *overrides, size_t override_count)
{
	const struct ctf_metadata *first = first_metadata(set);
	size_t count = first ? first->env_count : 0;
	struct env env = { arena_alloc(arena, (count + override_count) * sizeof(*overrides)), 0 };

	for (size_t i = 0; i < count; i++) {
		bool is_kept = env_is_shared(set, first->env[i].name);

		for (size_t j = 0; j < override_count; j++)
			is_kept &= strcmp(overrides[j].name, first->env[i].name) != 0;
		if (is_kept)
			env.entries[env.count++] = first->env[i];
	}
	for (size_t i = 0; i < override_count; i++)
		env.entries[env.count++] = overrides[i];
	return env;
}
