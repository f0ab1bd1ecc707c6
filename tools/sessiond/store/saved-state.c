#include "tools/sessiond/store/saved-state.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/protocol/pairs-file.h"
#include "tools/protocol/protocol.h"

/* Raise the low part when a member changes its meaning but the size stays. */
#define SAVED_STATE_FORMAT ((uint64_t)offsetof(struct saved_state, process_counts) << 32 | 1)

struct saved_state *saved_state_open(int rundir)
{
	int fd = openat(rundir, SAVED_STATE_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
			S_IRUSR | S_IWUSR);
	struct saved_state *saved = MAP_FAILED;

	if (fd < 0)
		return NULL;
	errno = posix_fallocate(fd, 0, sizeof(*saved));
	if (!errno)
		saved = mmap(NULL, sizeof(*saved), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (saved == MAP_FAILED)
		return NULL;
	if (saved->format != SAVED_STATE_FORMAT)
		*saved = (struct saved_state){ .format = SAVED_STATE_FORMAT };
	if (undo_roll_back(&saved->undo, rundir)) {
		struct totals *totals = &saved->sessions[saved->undo.session_index].totals;

		/* A process stays counted, since its mark in the buffer file is not undone. */
		saved->undo.totals.processes = totals->processes;
		*totals = saved->undo.totals;
	}
	undo_end(&saved->undo);
	return saved;
}

void saved_state_close(struct saved_state *saved)
{
	munmap(saved, sizeof(*saved));
}

struct file_name {
	char text[sizeof(SETTINGS_PREFIX) + 1];
};

static struct file_name name_of(unsigned int index)
{
	struct file_name name = { SETTINGS_PREFIX };

	name.text[strlen(SETTINGS_PREFIX)] = (char)('0' + index);
	return name;
}

int saved_state_store_settings(int rundir, unsigned int index, const struct pairs *settings)
{
	return pairs_file_store(rundir, name_of(index).text, settings);
}

struct pairs saved_state_load_settings(int rundir, unsigned int index)
{
	return pairs_file_load(rundir, name_of(index).text);
}

void saved_state_remove(struct saved_state *saved, int rundir, unsigned int index)
{
	saved->sessions[index].id = 0;
	unlinkat(rundir, name_of(index).text, 0);
}
