#include "tools/sessiond/source/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/common-clock.h"
#include "tools/common/alloc.h"
#include "tools/protocol/guest-rundir.h"
#include "tools/protocol/protocol.h"
#include "tools/sessiond/source/fd.h"

/* A command that asks whether there is a daemon holds the lock for a moment. */
#define LOCK_TRIES 5
#define LOCK_PAUSE_US 2000

static void find_session(const char *name, void *is_found)
{
	*(bool *)is_found |= strncmp(name, SETTINGS_PREFIX, strlen(SETTINGS_PREFIX)) == 0;
}

/* The sessions of a daemon that was killed count too, since their events are in the files. */
static int borrow(struct guest *guest)
{
	bool has_sessions = false;
	struct stat status;

	if (fstat(guest->directory, &status) < 0)
		return -errno;
	if (act_as_user(guest->record.uid, status.st_gid))
		mknodat(guest->directory, LOCK_NAME, S_IFREG | S_IRUSR | S_IWUSR, 0);
	act_as_self();
	guest->lock = guest_rundir_open_file(guest->directory, guest->record.uid, LOCK_NAME);
	if (guest->lock < 0)
		return guest->lock;
	for (int try = 1; flock(guest->lock, LOCK_EX | LOCK_NB) < 0; try++) {
		if (try == LOCK_TRIES)
			return -EBUSY;
		usleep(LOCK_PAUSE_US);
	}
	guest_rundir_list(guest->directory, find_session, &has_sessions);
	if (has_sessions)
		return -EBUSY;
	/* See rundir_is_borrowed(). */
	return fcntl(guest->lock, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) ? -errno : 0;
}

static int map_control(struct guest *guest)
{
	int fd = guest_rundir_open_file(guest->directory, guest->record.uid, LTTCTF_CONTROL_NAME);
	const size_t size = sizeof(struct lttctf_control);
	struct lttctf_control_header header;
	void *start = MAP_FAILED;
	int error = EPROTO;

	if (fd < 0)
		return fd;
	if (pread(fd, &header, sizeof(header), offsetof(struct lttctf_control, header)) ==
		    sizeof(header) &&
	    header.magic == LTTCTF_CONTROL_MAGIC && header.version == LTTCTF_LAYOUT_VERSION) {
		start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		error = errno;
	}
	close(fd);
	if (start == MAP_FAILED)
		return -error;
	guest->control = (struct guarded_mapping){ .start = start, .size = size };
	guest->has_other_clock =
		(guest->record.flags & LTTCTF_GUEST_BORROWED) &&
		header.clock_origin.offset_ns !=
			lttctf_own_clock_origin().offset_ns + lttctf_clock_shift_ns;
	return 0;
}

struct guest *guest_open(const struct lttctf_guest_record *record, const char *name)
{
	struct guest *guest = xcalloc(1, sizeof(*guest));
	int result;

	*guest = (struct guest){ *record,
				 .directory = guest_rundir_open(record),
				 .lock = -1,
				 .pid_namespace = -1,
				 .makers = -1,
				 .watch = -1,
				 .used_ns = lttctf_monotonic_ns() };
	snprintf(guest->name, sizeof(guest->name), "%s", name);
	result = guest->directory;
	if (result >= 0 && (record->flags & LTTCTF_GUEST_BORROWED))
		result = borrow(guest);
	if (result >= 0)
		result = map_control(guest);
	if (result >= 0)
		return guest;
	guest_close(guest);
	errno = -result;
	return NULL;
}

void guest_close(struct guest *guest)
{
	if (!guest)
		return;
	if (guest->control.start)
		munmap(guest->control.start, guest->control.size);
	fd_close(&guest->directory);
	fd_close(&guest->lock);
	fd_close(&guest->pid_namespace);
	fd_close(&guest->makers);
	map_free(&guest->pids);
	map_free(&guest->own_pids);
	free(guest);
}

struct short_name guest_file_name(const struct guest *guest, const char *entry)
{
	const char *rest = entry + strlen(LTTCTF_BUFFER_PREFIX);
	struct short_name name;

	if (rest[strspn(rest, "0123456789abcdef-")] ||
	    snprintf(name.text, sizeof(name.text), "%s@%s", entry,
		     guest->name + strlen(LTTCTF_GUEST_RECORD_PREFIX)) >= (int)sizeof(name.text))
		name.text[0] = '\0';
	return name;
}

struct short_name entry_of_file(const char *name)
{
	struct short_name entry;

	snprintf(entry.text, sizeof(entry.text), "%.*s", (int)strcspn(name, "@"), name);
	return entry;
}

struct guest *guest_open_for_file(int rundir, const char *name)
{
	const char *mark = strchr(name, '@');
	char *record_name = xformat(LTTCTF_GUEST_RECORD_PREFIX "%s", mark ? mark + 1 : "");
	struct lttctf_guest_record record;
	struct guest *guest = NULL;

	if (lttctf_guest_record_load(rundir, record_name, &record) == 0)
		guest = guest_open(&record, record_name);
	free(record_name);
	return guest;
}

struct lttctf_control *guest_use_control(struct guest *guest)
{
	fault_guard_watch(&guest->control);
	return (struct lttctf_control *)guest->control.start;
}

void guest_release_control(void)
{
	fault_guard_watch(NULL);
}
