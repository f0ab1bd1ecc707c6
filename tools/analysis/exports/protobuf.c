#include "tools/analysis/exports/protobuf.h"

#include <endian.h>

#include "tools/common/quote.h"

#define MAX_VARINT_SIZE 10

enum wire_type { VARINT = 0, FIXED_64 = 1, WITH_LENGTH = 2 };

static size_t put_varint(char *to, uint64_t number)
{
	size_t length = 0;

	for (; number >= 0x80; number >>= 7)
		to[length++] = (char)(number | 0x80);
	to[length++] = (char)number;
	return length;
}

static void add_varint(struct buffer *out, uint64_t number)
{
	size_t length = put_varint(buffer_reserve(out, MAX_VARINT_SIZE), number);

	out->size += length;
}

void proto_add_number(struct buffer *out, unsigned int field, uint64_t number)
{
	add_varint(out, field << 3 | VARINT);
	add_varint(out, number);
}

void proto_add_fixed(struct buffer *out, unsigned int field, uint64_t bits)
{
	add_varint(out, field << 3 | FIXED_64);
	buffer_add(out, &(uint64_t){ htole64(bits) }, sizeof(bits));
}

void proto_add_double(struct buffer *out, unsigned int field, double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	proto_add_fixed(out, field, bits);
}

void proto_add_text(struct buffer *out, unsigned int field, const char *text)
{
	char *safe = quote_for_terminal(text);
	size_t start = proto_open(out, field);

	buffer_add_text(out, safe);
	proto_close(out, start);
	free(safe);
}

/* Most messages are short, so one byte is left for the length. */
size_t proto_open(struct buffer *out, unsigned int field)
{
	add_varint(out, field << 3 | WITH_LENGTH);
	buffer_add_byte(out, 0);
	return out->size;
}

void proto_close(struct buffer *out, size_t start)
{
	size_t size = out->size - start;
	char length[MAX_VARINT_SIZE];
	size_t extra = put_varint(length, size) - 1;

	if (extra) {
		buffer_reserve(out, extra);
		memmove(out->data + start + extra, out->data + start, size);
		out->size += extra;
	}
	memcpy(out->data + start - 1, length, extra + 1);
}
