/* The encodings of numbers in .eh_frame, as the Linux Standard Base gives them. */
#ifndef LTTCTF_SHARED_CFI_READER_H
#define LTTCTF_SHARED_CFI_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	ENCODED_SIGNED = 0x08,
	ENCODED_SDATA4 = 0x0b,
	ENCODED_PC_RELATIVE = 0x10,
	ENCODED_DATA_RELATIVE = 0x30,
};

/* Reading past the end gives zeros and sets `failed`. */
struct cfi_reader {
	const uint8_t *at;
	const uint8_t *end;
	bool failed;
};

static inline uint64_t cfi_read_bytes(struct cfi_reader *reader, unsigned int count)
{
	uint64_t value = 0;

	if ((size_t)(reader->end - reader->at) < count)
		reader->failed = true;
	for (unsigned int i = 0; i < count && !reader->failed; i++)
		value |= (uint64_t)*reader->at++ << 8 * i;
	return value;
}

static inline uint64_t cfi_extend_sign(uint64_t value, unsigned int bits)
{
	return bits < 64 && value >> (bits - 1) & 1 ? value | UINT64_MAX << bits : value;
}

static inline uint64_t cfi_read_leb128(struct cfi_reader *reader, bool is_signed)
{
	unsigned int bits = 0;
	uint64_t value = 0;
	uint64_t byte;

	do {
		byte = cfi_read_bytes(reader, 1);
		value |= (byte & 0x7f) << bits;
		bits += 7;
	} while ((byte & 0x80) && bits < 64);
	return is_signed ? cfi_extend_sign(value, bits) : value;
}

static inline uint64_t cfi_read_encoded(struct cfi_reader *reader, uint8_t encoding)
{
	static const uint8_t sizes[8] = { 8, 0, 2, 4, 8, 8, 8, 8 };
	uintptr_t base = (encoding & 0x70) == ENCODED_PC_RELATIVE ? (uintptr_t)reader->at : 0;
	unsigned int size = sizes[encoding & 7];
	uint64_t value;

	if (!size)
		return base + cfi_read_leb128(reader, encoding & ENCODED_SIGNED);
	value = cfi_read_bytes(reader, size);
	return base + (encoding & ENCODED_SIGNED ? cfi_extend_sign(value, 8 * size) : value);
}

/* Splits off the next `size` bytes. */
static inline struct cfi_reader cfi_read_block(struct cfi_reader *reader, uint64_t size)
{
	struct cfi_reader block = { reader->at, reader->at, false };

	reader->failed |= (size_t)(reader->end - reader->at) < size;
	if (!reader->failed)
		block.end = reader->at += size;
	return block;
}

#endif
