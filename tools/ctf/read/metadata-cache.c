#include "tools/ctf/read/metadata-cache.h"

#include <uuid/uuid.h>

#include "tools/ctf/ctf2/parse.h"

struct cache_entry {
	const struct ctf_trace *trace;
	const struct ctf_metadata *metadata;
};

/* The text without env and the UUID. Null characters, which no metadata has, mark the gaps. */
static struct buffer make_key(const struct ctf_metadata *metadata, const struct buffer *text)
{
	struct buffer key = { 0 };
	char uuid[UUID_STR_LEN];
	char *found;

	buffer_add(&key, text->data, metadata->env_start);
	buffer_add_text(&key, metadata->types_around_env ?: "");
	buffer_add_byte(&key, '\0');
	buffer_add(&key, text->data + metadata->env_end, text->size - metadata->env_end);
	/* If the UUID occurs earlier too, the attribute stays in the key. That is harmless. */
	uuid_unparse_lower(metadata->uuid, uuid);
	found = metadata->has_uuid ? memmem(key.data, key.size, uuid, strlen(uuid)) : NULL;
	if (found)
		memset(found, 0, strlen(uuid));
	return key;
}

static void share_types(struct ctf_metadata *metadata, const struct ctf_metadata *shared)
{
	struct ctf_metadata old = *metadata;
	struct arena *arena = &metadata->arena;

	*metadata = *shared;
	*arena = (struct arena){ 0 };
	memcpy(metadata->uuid, old.uuid, sizeof(old.uuid));
	metadata->env_count = old.env_count;
	metadata->env = arena_copy(arena, old.env, old.env_count * sizeof(*old.env));
	for (size_t i = 0; i < old.env_count; i++) {
		metadata->env[i].name = arena_strdup(arena, old.env[i].name);
		metadata->env[i].text = arena_strdup(arena, old.env[i].text);
	}
	arena_free(&old.arena);
}

const struct ctf_trace *ctf_cache_types(struct dictionary *cache, const struct ctf_trace *trace,
					struct ctf_metadata *metadata, const struct buffer *text)
{
	struct cache_entry *entry = NULL;
	struct buffer key;
	bool *was_seen;

	/* Lengths from env are built into the plans. */
	if (metadata->referenced_scopes & 1U << CTF_ENV_SCOPE)
		return NULL;
	key = make_key(metadata, text);
	/* At first only the hash is kept, so that traces which all differ cost little memory. */
	was_seen = DICTIONARY_GET(cache, bool, dictionary_hash(key.data, key.size));
	if (*was_seen)
		entry = dictionary_get(cache, key.data, key.size, sizeof(*entry));
	*was_seen = true;
	free(key.data);
	if (entry && entry->trace) {
		share_types(metadata, entry->metadata);
		return entry->trace;
	}
	if (entry)
		*entry = (struct cache_entry){ trace, metadata };
	return NULL;
}

struct ctf_metadata *ctf_cache_find(struct dictionary *cache, const struct buffer *text,
				    const struct ctf_trace **model)
{
	struct ctf_metadata *metadata = text->size && text->data[0] == CTF2_SEPARATOR ?
						ctf2_parse_env(text->data, text->size) :
						NULL;
	const struct cache_entry *entry;
	struct buffer key;

	if (!metadata)
		return NULL;
	key = make_key(metadata, text);
	entry = dictionary_find(cache, key.data, key.size);
	free(key.data);
	if (!entry) {
		ctf_metadata_free(metadata);
		return NULL;
	}
	share_types(metadata, entry->metadata);
	*model = entry->trace;
	return metadata;
}
