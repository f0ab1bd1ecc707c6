/* Any stream for `lttctf receive`. Its checksums are corrected first, or few frames would pass. */
#include <fcntl.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scratch.h"
#include "tools/ctl/session/receiver.h"

static void correct_checksums(char *bytes, size_t size)
{
	struct frame_head head;

	for (size_t at = 0; size - at >= sizeof(head); at += sizeof(head) + head.size) {
		memcpy(&head, bytes + at, sizeof(head));
		if (head.size > size - at - sizeof(head))
			return;
		frame_seal(&head, bytes + at + sizeof(head), head.size);
		memcpy(bytes + at, &head, sizeof(head));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *path = scratch_make();
	struct receiver receiver = { .directory = open(path, O_RDONLY | O_DIRECTORY) };
	struct frame_reader reader = { 0 };
	struct frame_head head;
	const char *body;

	if (frame_prepare())
		abort();
	buffer_add(&reader.input, data, size);
	correct_checksums(reader.input.data, size);
	do {
		while ((body = frame_next(&reader, &head)))
			receiver_add_frame(&receiver, &head, body);
	} while (frame_skip_byte(&reader));
	close(receiver.directory);
	receiver_free(&receiver);
	free(reader.input.data);
	scratch_remove(path);
	return 0;
}
