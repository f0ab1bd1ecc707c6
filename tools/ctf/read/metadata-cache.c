#include "tools/ctf/read/metadata-cache.h"

#include <search.h>
#include <uuid/uuid.h>

#include "tools/ctf/model/bits.h"

#define FNV_OFFSET 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

/* The text is kept from the second sighting on, so that traces which all differ cost no more. */
struct sighting {
	uint64_t hash;
	const struct ctf_trace *model;
	struct buffer text;
};

static int compare_sightings(const void *one, const void *other)
{
	return ctf_compare(((const struct sighting *)one)->hash,
			   ((const struct sighting *)other)->hash);
}

/* Null characters, which no metadata has, stand for what is left out. */
static struct buffer common_text(const struct ctf_metadata *metadata, const struct buffer *text)
{
	struct buffer common = { 0 };
	char uuid[UUID_STR_LEN];
	char *found;

	buffer_add(&common, text->data, metadata->env_start);
	buffer_add_byte(&common, '\0');
	buffer_add(&common, text->data + metadata->env_end, text->size - metadata->env_end);
	/* If this is not the uuid attribute, that stays, and only equal UUIDs compare equal. */
	uuid_unparse_lower(metadata->uuid, uuid);
	found = metadata->has_uuid ? memmem(common.data, common.size, uuid, strlen(uuid)) : NULL;
	if (found)
		memset(found, 0, strlen(uuid));
	return common;
}

static uint64_t hash_of(const struct buffer *text)
{
	uint64_t hash = FNV_OFFSET;

	for (size_t i = 0; i < text->size; i++)
		hash = (hash ^ (uint8_t)text->data[i]) * FNV_PRIME;
	return hash;
}

static char *copy_text(struct arena *arena, const char *text)
{
	return text ? arena_text(arena, text, strlen(text)) : NULL;
}

static void follow_model(struct ctf_trace *trace, const struct ctf_trace *model)
{
	struct ctf_metadata *own = trace->metadata;
	struct ctf_metadata *light = xcalloc(1, sizeof(*light));

	*light = *model->metadata;
	light->arena = (struct arena){ 0 };
	memcpy(light->uuid, own->uuid, sizeof(light->uuid));
	light->env_count = own->env_count;
	light->env = arena_copy(&light->arena, own->env, own->env_count * sizeof(*own->env));
	for (size_t i = 0; i < light->env_count; i++) {
		light->env[i].name = copy_text(&light->arena, own->env[i].name);
		light->env[i].text = copy_text(&light->arena, own->env[i].text);
	}
	ctf_metadata_free(own);
	trace->metadata = light;
	trace->model = model;
}

void ctf_share_types(struct ctf_trace *trace, const struct buffer *text)
{
	struct sighting *sighting;
	struct sighting *known;
	struct buffer common;

	/* Lengths from env are built into the plans. */
	if (trace->metadata->referenced_scopes & 1U << CTF_ENV_SCOPE)
		return;
	common = common_text(trace->metadata, text);
	sighting = xcalloc(1, sizeof(*sighting));
	sighting->hash = hash_of(&common);
	known = *(void **)must_have(tsearch(sighting, &trace->set->sightings, compare_sightings));
	if (known != sighting) {
		free(sighting);
		if (!known->model) {
			known->model = trace;
			buffer_add(&known->text, common.data, common.size);
		} else if (known->text.size == common.size &&
			   memcmp(known->text.data, common.data, common.size) == 0) {
			follow_model(trace, known->model);
		}
	}
	free(common.data);
}

static void free_sighting(void *sighting)
{
	free(((struct sighting *)sighting)->text.data);
	free(sighting);
}

void ctf_sharing_free(struct ctf_trace_set *set)
{
	tdestroy(set->sightings, free_sighting);
}
