#include "tools/sessiond/control/saved-key.h"

#include "tools/ctf/codec/codec.h"

#define DIGEST_SETTING "key-digest"

static uint64_t digest_of(const struct packet_options *options)
{
	uint8_t digest[CTF_MAX_DIGEST_SIZE] = { 0 };
	uint64_t start;

	ctf_digest(CHECKSUM_SHA1, (struct ctf_bytes){ (const char *)options->key, PACKET_KEY_SIZE },
		   digest);
	memcpy(&start, digest, sizeof(start));
	return start;
}

void saved_key_add(struct pairs *settings, const struct session_options *options)
{
	if (options->packets.encryption)
		pairs_add_number(settings, DIGEST_SETTING, digest_of(&options->packets));
}

void saved_key_remove(struct pairs *settings)
{
	pairs_remove(settings, "key-file");
	pairs_remove(settings, DIGEST_SETTING);
}

enum key_state saved_key_load(const struct pairs *settings, struct session_options *options)
{
	const char *path = pairs_find(settings, "key-file");
	char *error = path ? session_options_set(options, "key-file", path) : NULL;
	bool is_missing = error;

	free(error);
	if (is_missing)
		return KEY_IS_MISSING;
	/* The first release saved no digest. */
	if (pairs_find(settings, DIGEST_SETTING) &&
	    pairs_number(settings, DIGEST_SETTING) != digest_of(&options->packets))
		return KEY_HAS_CHANGED;
	return KEY_IS_SAME;
}
