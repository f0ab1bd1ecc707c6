/*
 * Compression, encryption and checksums of a packet's content. Each function that can fail returns
 * NULL, or a constant text that says why. Output is appended to `out`.
 */
#ifndef LTTCTF_CTF_CODEC_CODEC_H
#define LTTCTF_CTF_CODEC_CODEC_H

#include "tools/ctf/codec/compress.h"

#define CTF_MAX_DIGEST_SIZE 20

/* AES-256-GCM: a random nonce, the cipher text, then a tag that also covers `head`. */
#define CTF_NONCE_SIZE 12
#define CTF_TAG_SIZE 16
const char *ctf_encrypt(const uint8_t *key, struct ctf_bytes head, struct ctf_bytes in, char *out);

/* 0 for an unknown scheme. A CRC's bytes come most significant first. */
size_t ctf_digest_size(uint64_t scheme);
const char *ctf_digest(enum packet_checksum scheme, struct ctf_bytes in, uint8_t *digest);

/* What a packet says was done to it. */
struct ctf_wrapping {
	uint64_t compression;
	uint64_t encryption;
	uint64_t checksum_scheme;
	uint8_t checksum[CTF_MAX_DIGEST_SIZE]; /* the first bytes of the digest */
	size_t checksum_size;
	struct ctf_bytes head; /* with zeros for its checksum */
	size_t limit; /* the most bytes that the content may unpack to */
	const uint8_t *key; /* NULL if the user gave none */
};

/* Verifies, decrypts and decompresses. */
const char *ctf_unwrap(const struct ctf_wrapping *wrapping, struct ctf_bytes in,
		       struct buffer *out);

/* Whether the problem is a missing or wrong key, or a missing library, rather than damage. */
bool ctf_packet_may_be_intact(const char *problem);

/* Loads what writing with these options needs. */
const char *ctf_codec_prepare(const struct packet_options *options);

#endif
