/*
 * Any buffer file, which the daemon recovers. The files are sparse, so the input is the file's size
 * and then pieces, as pack-buffer.py writes them.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/fuzz/daemon-rig.h"
#include "tests/fuzz/fuzz.h"

#define LARGEST_FILE ((uint64_t)1 << 40)

struct piece {
	uint64_t offset;
	char bytes[120];
};

static void unpack(int fd, const uint8_t *data, size_t size)
{
	uint64_t file_size;
	struct piece piece;

	memcpy(&file_size, data, sizeof(file_size));
	for (size_t at = sizeof(file_size); at + sizeof(piece) <= size; at += sizeof(piece)) {
		memcpy(&piece, data + at, sizeof(piece));
		if (pwrite(fd, piece.bytes, sizeof(piece.bytes), piece.offset % LARGEST_FILE) < 0)
			abort();
	}
	if (ftruncate(fd, file_size % LARGEST_FILE) < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rig rig;
	int fd;

	if (size < sizeof(uint64_t))
		return 0;
	rig_open(&rig);
	fd = openat(rig.daemon.rundir, LTTCTF_BUFFER_PREFIX "1-1", O_WRONLY | O_CREAT, S_IRWXU);
	unpack(fd, data, size);
	close(fd);
	rig_close(&rig);
	return 0;
}
