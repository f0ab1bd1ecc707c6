#include "tools/common/packet-options.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "tools/common/alloc.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAKE_A_KEY "`openssl rand -hex 32 >FILE` makes one"

static int find_name(const char *name, const char *const *names, size_t count)
{
	while (count--) {
		if (strcasecmp(name, names[count]) == 0)
			return (int)count;
	}
	return -1;
}

char *packet_options_set_compression(struct packet_options *options, const char *name)
{
	static const char *const names[] = { "none", "bzip2", "gzip", "xz", "zstd" };
	int scheme = find_name(name, names, ARRAY_SIZE(names));

	if (scheme < 0)
		return xformat("--compress cannot be \"%s\"; choose zstd, gzip, bzip2, xz or none",
			       name);
	options->compression = scheme;
	return NULL;
}

char *packet_options_set_checksum(struct packet_options *options, const char *name)
{
	static const char *const names[] = { "none", "md5", "sha1", "crc32" };
	int scheme = find_name(name, names, ARRAY_SIZE(names));

	if (scheme < 0)
		return xformat("--checksum cannot be \"%s\"; choose crc32, md5, sha1 or none",
			       name);
	options->checksum = scheme;
	return NULL;
}

char *packet_options_set_version(struct packet_options *options, const char *name)
{
	options->is_ctf2 = strcmp(name, "2") == 0 || strcmp(name, "2.0") == 0;
	if (options->is_ctf2 || strcmp(name, "1.8") == 0)
		return NULL;
	return xformat("--ctf cannot be \"%s\"; choose 1.8 or 2", name);
}

const char *packet_options_problem(const struct packet_options *options)
{
	if (options->is_ctf2 && options->compression)
		return "CTF 2 has no compressed packets; leave out --compress or --ctf 2";
	if (options->is_ctf2 && options->checksum)
		return "CTF 2 has no checksums; leave out --checksum or --ctf 2";
	if (options->is_ctf2 && options->encryption)
		return "CTF 2 has no encrypted packets; leave out the key file or --ctf 2";
	return NULL;
}

static bool parse_key(const char *text, size_t length, uint8_t *key)
{
	size_t at = strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) ?
			    0 :
			    strlen(BYTE_ORDER_MARK);
	size_t digits = 0;

	for (; at < length; at++) {
		int letter = tolower((unsigned char)text[at]);

		if (isspace(letter))
			continue;
		if (!isxdigit(letter) || digits == 2 * PACKET_KEY_SIZE)
			return false;
		key[digits / 2] =
			key[digits / 2] << 4 | (isdigit(letter) ? letter - '0' : letter - 'a' + 10);
		digits++;
	}
	return digits == 2 * PACKET_KEY_SIZE;
}

char *packet_options_read_key(struct packet_options *options, const char *path)
{
	FILE *file = fopen(path, "re");
	char text[512] = "";
	size_t length = file ? fread(text, 1, sizeof(text) - 1, file) : 0;
	int error = !file || ferror(file) ? errno : 0;
	bool is_key = !error && feof(file) && parse_key(text, length, options->key);

	if (file)
		fclose(file);
	explicit_bzero(text, sizeof(text));
	if (error)
		return xformat("cannot read the key file %s: %s; " MAKE_A_KEY, path,
			       strerror(error));
	if (!is_key)
		return xformat("%s does not hold a key of %d hexadecimal digits; " MAKE_A_KEY, path,
			       2 * PACKET_KEY_SIZE);
	options->encryption = ENCRYPT_AES;
	return NULL;
}
