#include "tools/protocol/frame.h"

#include <errno.h>
#include <unistd.h>

#include "tools/ctf/codec/codec.h"

#define READ_SIZE (256 << 10)

const char *frame_prepare(void)
{
	return ctf_codec_prepare(&(struct packet_options){ .checksum = CHECKSUM_CRC32 });
}

static uint32_t crc_of(const void *data, size_t size)
{
	uint32_t crc = 0;

	ctf_digest(CHECKSUM_CRC32, (struct ctf_bytes){ data, size }, (uint8_t *)&crc);
	return crc;
}

void frame_seal(struct frame_head *head, const char *body, size_t size)
{
	memcpy(head->magic, FRAME_MAGIC, sizeof(head->magic));
	head->version = FRAME_VERSION;
	head->size = size;
	head->body_crc = crc_of(body, size);
	head->head_crc = crc_of(head, offsetof(struct frame_head, head_crc));
}

static bool is_valid(struct frame_reader *reader, const struct frame_head *head)
{
	if (memcmp(head->magic, FRAME_MAGIC, sizeof(head->magic)) != 0 ||
	    head->head_crc != crc_of(head, offsetof(struct frame_head, head_crc)))
		return false;
	if (head->version != FRAME_VERSION)
		reader->unknown_version = head->version;
	return head->version == FRAME_VERSION && head->size <= MAX_FRAME_SIZE;
}

bool frame_reader_fill(struct frame_reader *reader, int fd)
{
	long got =
		TEMP_FAILURE_RETRY(read(fd, buffer_reserve(&reader->input, READ_SIZE), READ_SIZE));

	reader->input.size += got > 0 ? got : 0;
	return got > 0;
}

bool frame_skip_byte(struct frame_reader *reader)
{
	if (reader->used == reader->input.size)
		return false;
	reader->used++;
	reader->damaged_bytes++;
	return true;
}

const char *frame_next(struct frame_reader *reader, struct frame_head *head)
{
	struct buffer *input = &reader->input;

	for (; input->size - reader->used >= sizeof(*head); frame_skip_byte(reader)) {
		const char *body = input->data + reader->used + sizeof(*head);

		memcpy(head, body - sizeof(*head), sizeof(*head));
		if (!is_valid(reader, head))
			continue;
		if (head->size > input->size - reader->used - sizeof(*head))
			break;
		if (head->body_crc == crc_of(body, head->size)) {
			reader->used += sizeof(*head) + head->size;
			return body;
		}
	}
	if (reader->used > READ_SIZE || (reader->used && reader->used == input->size)) {
		input->size -= reader->used;
		memmove(input->data, input->data + reader->used, input->size);
		reader->used = 0;
	}
	return NULL;
}
