#include "tools/ctf/codec/compress.h"

#include "tools/common/library.h"

#define GZIP_WINDOW (16 + MAX_WBITS)
#define GZIP_MEMORY_LEVEL 8
/* Low levels, since the daemon has to keep up with the program. */
#define GZIP_LEVEL 3
#define BZIP2_BLOCKS 3
#define XZ_PRESET 1
#define ZSTD_LEVEL 1
#define XZ_MEMORY (80 << 20)
/* Unpacking adds this much at a time and stops beyond `end`, so a false size costs nothing. */
#define BLOCK_BYTES (64 << 10)

#if WITH_ZLIB
#define ZLIB_CONST
#include <zlib.h>

static bool pack_gzip(struct ctf_bytes in, char *out, size_t *size)
{
	z_stream stream = { .next_in = (const Bytef *)in.data,
			    .avail_in = in.size,
			    .next_out = (Bytef *)out,
			    .avail_out = *size };
	int result = FROM(Z, deflateInit2_)(&stream, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW,
					    GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY, ZLIB_VERSION,
					    sizeof(stream));

	if (result == Z_OK)
		result = FROM(Z, deflate)(&stream, Z_FINISH);
	*size = stream.total_out;
	FROM(Z, deflateEnd)(&stream);
	return result == Z_STREAM_END;
}

static bool unpack_gzip(struct ctf_bytes in, size_t end, struct buffer *out)
{
	z_stream stream = { .next_in = (const Bytef *)in.data, .avail_in = in.size };
	int result = FROM(Z, inflateInit2_)(&stream, GZIP_WINDOW, ZLIB_VERSION, sizeof(stream));

	while (result == Z_OK && out->size <= end) {
		stream.next_out = (Bytef *)buffer_reserve(out, BLOCK_BYTES);
		stream.avail_out = BLOCK_BYTES;
		result = FROM(Z, inflate)(&stream, Z_NO_FLUSH);
		out->size += BLOCK_BYTES - stream.avail_out;
	}
	FROM(Z, inflateEnd)(&stream);
	return result == Z_STREAM_END;
}
#else
#define pack_gzip NULL
#define unpack_gzip NULL
#endif

#if WITH_BZIP2
#include <bzlib.h>

static bool pack_bzip2(struct ctf_bytes in, char *out, size_t *size)
{
	unsigned int length = *size;
	int result = FROM(BZ2, BZ2_bzBuffToBuffCompress)(out, &length, (char *)in.data, in.size,
							 BZIP2_BLOCKS, 0, 0);

	*size = length;
	return result == BZ_OK;
}

static bool unpack_bzip2(struct ctf_bytes in, size_t end, struct buffer *out)
{
	bz_stream stream = { .next_in = (char *)in.data, .avail_in = in.size };
	int result = FROM(BZ2, BZ2_bzDecompressInit)(&stream, 0, 0);

	while (result == BZ_OK && !stream.avail_out && out->size <= end) {
		stream.next_out = buffer_reserve(out, BLOCK_BYTES);
		stream.avail_out = BLOCK_BYTES;
		result = FROM(BZ2, BZ2_bzDecompress)(&stream);
		out->size += BLOCK_BYTES - stream.avail_out;
	}
	FROM(BZ2, BZ2_bzDecompressEnd)(&stream);
	return result == BZ_STREAM_END;
}
#else
#define pack_bzip2 NULL
#define unpack_bzip2 NULL
#endif

#if WITH_XZ
#include <lzma.h>

static bool pack_xz(struct ctf_bytes in, char *out, size_t *size)
{
	size_t room = *size;

	*size = 0;
	return FROM(LZMA, lzma_easy_buffer_encode)(XZ_PRESET, LZMA_CHECK_CRC32, NULL,
						   (const uint8_t *)in.data, in.size,
						   (uint8_t *)out, size, room) == LZMA_OK;
}

static bool unpack_xz(struct ctf_bytes in, size_t end, struct buffer *out)
{
	lzma_stream stream = { .next_in = (const uint8_t *)in.data, .avail_in = in.size };
	lzma_ret result = FROM(LZMA, lzma_stream_decoder)(&stream, XZ_MEMORY, 0);

	while (result == LZMA_OK && out->size <= end) {
		stream.next_out = (uint8_t *)buffer_reserve(out, BLOCK_BYTES);
		stream.avail_out = BLOCK_BYTES;
		result = FROM(LZMA, lzma_code)(&stream, LZMA_FINISH);
		out->size += BLOCK_BYTES - stream.avail_out;
	}
	FROM(LZMA, lzma_end)(&stream);
	return result == LZMA_STREAM_END;
}
#else
#define pack_xz NULL
#define unpack_xz NULL
#endif

#if WITH_ZSTD
#include <zstd.h>

static bool pack_zstd(struct ctf_bytes in, char *out, size_t *size)
{
	*size = FROM(ZSTD, ZSTD_compress)(out, *size, in.data, in.size, ZSTD_LEVEL);
	return !FROM(ZSTD, ZSTD_isError)(*size);
}

static bool unpack_zstd(struct ctf_bytes in, size_t end, struct buffer *out)
{
	ZSTD_DCtx *context = must_have(FROM(ZSTD, ZSTD_createDCtx)());
	ZSTD_inBuffer input = { in.data, in.size, 0 };
	ZSTD_outBuffer output;
	size_t result;

	do {
		output = (ZSTD_outBuffer){ buffer_reserve(out, BLOCK_BYTES), BLOCK_BYTES, 0 };
		result = FROM(ZSTD, ZSTD_decompressStream)(context, &output, &input);
		out->size += output.pos;
	} while (result && !FROM(ZSTD, ZSTD_isError)(result) && out->size <= end &&
		 (output.pos == BLOCK_BYTES || input.pos < input.size));
	FROM(ZSTD, ZSTD_freeDCtx)(context);
	return result == 0;
}
#else
#define pack_zstd NULL
#define unpack_zstd NULL
#endif

/* The functions are called only once their library is loaded. */
static const struct {
	enum library library;
	bool (*pack)(struct ctf_bytes in, char *out, size_t *size);
	bool (*unpack)(struct ctf_bytes in, size_t end, struct buffer *out);
} schemes[] = {
	[COMPRESS_BZIP2] = { LIBRARY_BZ2, pack_bzip2, unpack_bzip2 },
	[COMPRESS_GZIP] = { LIBRARY_Z, pack_gzip, unpack_gzip },
	[COMPRESS_XZ] = { LIBRARY_LZMA, pack_xz, unpack_xz },
	[COMPRESS_ZSTD] = { LIBRARY_ZSTD, pack_zstd, unpack_zstd },
};

const char *ctf_compress(enum packet_compression scheme, struct ctf_bytes in, struct buffer *out)
{
	/* This is more than any of the schemes needs at worst. */
	size_t size = in.size + in.size / 64 + 1024;
	const char *problem = scheme ? library_load(schemes[scheme].library) : NULL;

	if (problem)
		return problem;
	if (!scheme)
		buffer_add(out, in.data, in.size);
	else if (schemes[scheme].pack(in, buffer_reserve(out, size), &size))
		out->size += size;
	else
		return "there is not enough memory to compress it";
	return NULL;
}

const char *ctf_decompress(uint64_t scheme, struct ctf_bytes in, size_t limit, struct buffer *out)
{
	size_t end = out->size + limit;
	const char *problem;
	bool is_complete;

	if (!scheme) {
		buffer_add(out, in.data, in.size);
		return NULL;
	}
	if (scheme >= ARRAY_SIZE(schemes))
		return "its compression scheme is unknown";
	problem = library_load(schemes[scheme].library);
	if (problem)
		return problem;
	is_complete = schemes[scheme].unpack(in, end, out);
	if (out->size > end)
		return "it decompresses to more than its stated size, or than the limit";
	return is_complete ? NULL : "its compressed content is damaged";
}
