#include "tools/ctf/codec/codec.h"

#include <endian.h>
#include <sys/random.h>
#if WITH_OPENSSL
#include <openssl/evp.h>
#endif
#if WITH_ZLIB
#include <zlib.h>
#endif

#include "tools/common/library.h"

/* For parameters that are unused when configure has left a library out. */
#define MAYBE_UNUSED __attribute__((unused))

static const char no_key[] = "it is encrypted; give its key with --key-file";
static const char wrong_key[] = "the key is wrong, or the packet was altered; check --key-file";

#if WITH_OPENSSL
static bool run_cipher(bool encrypts, const uint8_t *key, const char *nonce, struct ctf_bytes head,
		       struct ctf_bytes in, char *out, char *tag)
{
	EVP_CIPHER_CTX *context = must_have(FROM(CRYPTO, EVP_CIPHER_CTX_new)());
	__typeof__(&EVP_CIPHER_CTX_ctrl) control = FROM(CRYPTO, EVP_CIPHER_CTX_ctrl);
	__typeof__(&EVP_CipherUpdate) update = FROM(CRYPTO, EVP_CipherUpdate);
	int length;
	bool succeeded =
		FROM(CRYPTO, EVP_CipherInit_ex)(context, FROM(CRYPTO, EVP_aes_256_gcm)(), NULL, key,
						(const uint8_t *)nonce, encrypts) &&
		update(context, NULL, &length, (const uint8_t *)head.data, (int)head.size) &&
		update(context, (uint8_t *)out, &length, (const uint8_t *)in.data, (int)in.size) &&
		(encrypts || control(context, EVP_CTRL_GCM_SET_TAG, CTF_TAG_SIZE, tag) > 0) &&
		FROM(CRYPTO, EVP_CipherFinal_ex)(context, (uint8_t *)out + in.size, &length) &&
		(!encrypts || control(context, EVP_CTRL_GCM_GET_TAG, CTF_TAG_SIZE, tag) > 0);

	FROM(CRYPTO, EVP_CIPHER_CTX_free)(context);
	return succeeded;
}

static bool run_hash(enum packet_checksum scheme, struct ctf_bytes in, uint8_t *digest)
{
	const EVP_MD *method =
		scheme == CHECKSUM_MD5 ? FROM(CRYPTO, EVP_md5)() : FROM(CRYPTO, EVP_sha1)();

	return FROM(CRYPTO, EVP_Digest)(in.data, in.size, digest, NULL, method, NULL);
}

const char *ctf_encrypt(const uint8_t *key, struct ctf_bytes head, struct ctf_bytes in, char *out)
{
	const char *problem = library_load(LIBRARY_CRYPTO);
	char *text = out + CTF_NONCE_SIZE;

	if (problem)
		return problem;
	if (getentropy(out, CTF_NONCE_SIZE) < 0)
		return "the kernel gives no random numbers";
	return run_cipher(true, key, out, head, in, text, text + in.size) ?
		       NULL :
		       "OpenSSL refuses AES-256-GCM";
}

static const char *decrypt(const uint8_t *key, struct ctf_bytes head, struct ctf_bytes in,
			   struct buffer *out)
{
	const char *problem = key ? library_load(LIBRARY_CRYPTO) : no_key;
	struct ctf_bytes text;

	if (problem)
		return problem;
	if (in.size < CTF_NONCE_SIZE + CTF_TAG_SIZE)
		return "it is too short to be encrypted";
	text = (struct ctf_bytes){ in.data + CTF_NONCE_SIZE,
				   in.size - CTF_NONCE_SIZE - CTF_TAG_SIZE };
	if (!run_cipher(false, key, in.data, head, text, buffer_reserve(out, text.size),
			(char *)text.data + text.size))
		return wrong_key;
	out->size += text.size;
	return NULL;
}
#else
const char *ctf_encrypt(const uint8_t *key MAYBE_UNUSED, struct ctf_bytes head MAYBE_UNUSED,
			struct ctf_bytes in MAYBE_UNUSED, char *out MAYBE_UNUSED)
{
	return library_load(LIBRARY_CRYPTO);
}
#define decrypt(...) library_load(LIBRARY_CRYPTO)
#endif

size_t ctf_digest_size(uint64_t scheme)
{
	static const size_t sizes[] = {
		[CHECKSUM_MD5] = 16, [CHECKSUM_SHA1] = 20, [CHECKSUM_CRC32] = 4
	};

	return scheme < ARRAY_SIZE(sizes) ? sizes[scheme] : 0;
}

const char *ctf_digest(enum packet_checksum scheme, struct ctf_bytes in MAYBE_UNUSED,
		       uint8_t *digest MAYBE_UNUSED)
{
	const char *problem = library_load(scheme == CHECKSUM_CRC32 ? LIBRARY_Z : LIBRARY_CRYPTO);

	if (problem)
		return problem;
#if WITH_ZLIB
	if (scheme == CHECKSUM_CRC32) {
		uint32_t crc = htobe32(FROM(Z, crc32_z)(0, (const Bytef *)in.data, in.size));

		memcpy(digest, &crc, sizeof(crc));
	}
#endif
#if WITH_OPENSSL
	if (scheme != CHECKSUM_CRC32 && !run_hash(scheme, in, digest))
		return "the digest cannot be loaded from OpenSSL";
#endif
	return NULL;
}

static const char *verify_checksum(const struct ctf_wrapping *wrapping, struct ctf_bytes in)
{
	size_t size = ctf_digest_size(wrapping->checksum_scheme);
	uint8_t digest[CTF_MAX_DIGEST_SIZE];
	const char *problem;

	if (!size)
		return "its checksum scheme is unknown";
	if (!wrapping->checksum_size)
		return "it names a checksum scheme but has no checksum";
	problem = ctf_digest(wrapping->checksum_scheme, in, digest);
	if (!problem &&
	    memcmp(digest, wrapping->checksum,
		   size < wrapping->checksum_size ? size : wrapping->checksum_size) != 0)
		return "its checksum does not match";
	return problem;
}

const char *ctf_unwrap(const struct ctf_wrapping *wrapping, struct ctf_bytes in, struct buffer *out)
{
	const char *problem = wrapping->checksum_scheme ? verify_checksum(wrapping, in) : NULL;
	struct buffer plain = { 0 };

	if (!problem && wrapping->encryption > ENCRYPT_AES)
		problem = "its encryption scheme is unknown";
	if (!problem && wrapping->encryption) {
		problem = decrypt(wrapping->key, wrapping->head, in, &plain);
		in = (struct ctf_bytes){ plain.data, plain.size };
	}
	if (!problem)
		problem = ctf_decompress(wrapping->compression, in, wrapping->limit, out);
	free(plain.data);
	return problem;
}

bool ctf_packet_may_be_intact(const char *problem)
{
	return problem == no_key || problem == wrong_key || strstr(problem, "cannot be loaded");
}

const char *ctf_codec_prepare(const struct packet_options *options)
{
	const struct ctf_bytes empty = { "", 0 };
	uint8_t digest[CTF_MAX_DIGEST_SIZE];
	struct buffer out = { 0 };
	const char *problem = ctf_compress(options->compression, empty, &out);

	free(out.data);
	if (!problem && options->checksum)
		problem = ctf_digest(options->checksum, empty, digest);
	if (!problem && options->encryption)
		problem = library_load(LIBRARY_CRYPTO);
	return problem;
}
