#include "tools/ctl/target/shim-state.h"

#include <errno.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/procfs.h"
#include "tools/protocol/guest-rundir.h"
#include "tools/protocol/mapped-rundir.h"

struct scan {
	int directory;
	uid_t uid;
	struct shim_state state;
};

static void add_flags(struct shim_state *state, uint64_t flags)
{
	bool has_shim = flags & LTTCTF_BUFFER_HAS_SHIM;

	state->has_runtime |= !has_shim;
	state->has_shim |= has_shim;
	state->is_preloaded |= has_shim && !(flags & LTTCTF_BUFFER_ATTACHED);
	state->stays |= shim_stays(flags);
}

/* A program that has left root uses a guest directory, but has its buffer file in root's. */
static int open_buffer(const struct scan *scan, const char *path)
{
	int fd = guest_rundir_open_file(scan->directory, scan->uid, basename(path));
	char *folder;
	int directory;

	if (fd != -ENOENT)
		return fd;
	folder = xformat("%.*s", (int)(basename(path) - path), path);
	directory = open_directory_of_process(getpid(), folder);
	free(folder);
	if (directory < 0)
		return directory;
	fd = guest_rundir_open_file(directory, scan->uid, basename(path));
	close(directory);
	return fd;
}

static bool read_if_buffer(const char *path, void *context)
{
	struct scan *scan = context;
	struct lttctf_buffer_header header;
	int fd;

	if (strncmp(basename(path), LTTCTF_BUFFER_PREFIX, strlen(LTTCTF_BUFFER_PREFIX)) != 0 ||
	    (fd = open_buffer(scan, path)) < 0)
		return false;
	if (pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	    header.magic == LTTCTF_BUFFER_MAGIC) {
		add_flags(&scan->state, header.flags);
		memcpy(scan->state.program, header.program, sizeof(header.program) - 1);
	}
	close(fd);
	return false;
}

struct shim_state shim_state_of(int32_t pid)
{
	struct lttctf_guest_record mapped;
	struct scan scan = { 0 };

	if (!rundir_mapped_by(pid, &mapped))
		return scan.state;
	scan.uid = mapped.uid;
	scan.directory = open_directory_of_process(pid, mapped.path);
	if (scan.directory < 0)
		scan.directory = open_directory_of_process(getpid(), mapped.path);
	if (scan.directory < 0)
		return scan.state;
	procfs_find_mapping(pid, read_if_buffer, &scan);
	close(scan.directory);
	return scan.state;
}
