#include "tools/protocol/exit-notes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/io.h"

#define NOTES_NAME "exits"
#define NOTE_COUNT 1024

struct note {
	int32_t pid;
	int32_t status;
	uint64_t ns;
};

static off_t offset_of(int32_t pid)
{
	return (off_t)((uint32_t)pid % NOTE_COUNT * sizeof(struct note));
}

void exit_notes_add(const char *rundir, int32_t pid, int status)
{
	struct note note = { pid, status, lttctf_monotonic_ns() };
	char *path = xformat("%s/" NOTES_NAME, rundir);
	int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);

	free(path);
	if (fd < 0)
		return;
	write_all_at(fd, &note, sizeof(note), offset_of(pid));
	close(fd);
}

int exit_notes_find(int rundir, int32_t pid, uint64_t since_ns)
{
	int fd = openat(rundir, NOTES_NAME, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct note note;
	bool is_found;

	if (fd < 0)
		return -1;
	is_found = pread(fd, &note, sizeof(note), offset_of(pid)) == sizeof(note) &&
		   note.pid == pid && note.ns >= since_ns;
	close(fd);
	return is_found ? note.status : -1;
}
