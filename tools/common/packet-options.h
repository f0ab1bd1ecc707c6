/* What a user chooses to have done to each packet (section 5 of the CTF specification). */
#ifndef LTTCTF_COMMON_PACKET_OPTIONS_H
#define LTTCTF_COMMON_PACKET_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define PACKET_KEY_SIZE 32

/* These numbers are stored in packets. All but zstd's are the specification's. */
enum packet_compression {
	COMPRESS_NONE,
	COMPRESS_BZIP2,
	COMPRESS_GZIP,
	COMPRESS_XZ,
	COMPRESS_ZSTD
};
enum packet_checksum { CHECKSUM_NONE, CHECKSUM_MD5, CHECKSUM_SHA1, CHECKSUM_CRC32 };
enum packet_encryption { ENCRYPT_NONE, ENCRYPT_AES };

struct packet_options {
	bool is_ctf2;
	enum packet_compression compression;
	enum packet_checksum checksum;
	enum packet_encryption encryption;
	uint8_t key[PACKET_KEY_SIZE];
};

/* These return NULL, or a message for the caller to free. */
char *packet_options_set_compression(struct packet_options *options, const char *name);
char *packet_options_set_checksum(struct packet_options *options, const char *name);
char *packet_options_read_key(struct packet_options *options, const char *path);
char *packet_options_set_version(struct packet_options *options, const char *name);

/* Why the options cannot be used together, or NULL. */
const char *packet_options_problem(const struct packet_options *options);

static inline bool packet_options_change_content(const struct packet_options *options)
{
	return options && (options->compression || options->encryption);
}

static inline bool packet_options_are_set(const struct packet_options *options)
{
	return options && (options->checksum || packet_options_change_content(options));
}

#endif
