#include "tools/ctf/read/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool read_memory(struct ctf_file *file, void *data, size_t size, uint64_t offset)
{
	if (offset < file->first || offset > file->size || size > file->size - offset) {
		file->error = ENODATA;
		return false;
	}
	memcpy(data, file->bytes + (offset - file->first), size);
	return true;
}

bool ctf_file_read(struct ctf_file *file, void *data, size_t size, uint64_t offset)
{
	size_t done = 0;

	if (file->bytes)
		return read_memory(file, data, size, offset);
	if (!file->is_open)
		file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	file->is_open = file->fd >= 0;
	if (!file->is_open) {
		file->error = errno;
		return false;
	}
	while (done < size) {
		long got = TEMP_FAILURE_RETRY(
			pread(file->fd, (char *)data + done, size - done, (off_t)(offset + done)));

		if (got <= 0) {
			file->error = got ? errno : ENODATA;
			break;
		}
		done += got;
	}
	if (!file->may_stay_open)
		ctf_file_close(file);
	return done == size;
}

void ctf_file_close(struct ctf_file *file)
{
	if (file->is_open)
		close(file->fd);
	file->is_open = false;
}
