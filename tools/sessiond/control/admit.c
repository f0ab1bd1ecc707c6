#include "tools/sessiond/control/admit.h"

#include <errno.h>
#include <fcntl.h>

#include "tools/common/task.h"
#include "tools/protocol/guest-rundir.h"
#include "tools/protocol/mapped-rundir.h"
#include "tools/sessiond/collector/guests.h"
#include "tools/sessiond/control/find-session.h"

struct admission {
	struct daemon *daemon;
	int32_t pid;
	struct task ids;
	struct lttctf_guest_record record; /* of the directory that it is to use */
};

static struct guest *guest_with_record(const struct admission *admission)
{
	FOR_EACH_GUEST(guest, &admission->daemon->collector->processes) {
		if (guest->record.device == admission->record.device &&
		    guest->record.inode == admission->record.inode)
			return guest;
	}
	return NULL;
}

static struct lttctf_guest_record own_record(const struct daemon *daemon)
{
	struct lttctf_guest_record record = { geteuid(), .pid_namespace = lttctf_namespace_at(
								 "/proc/self/ns/pid") };
	char *path = realpath(daemon->rundir_path, NULL);
	struct stat status = { 0 };

	fstat(daemon->rundir, &status);
	record.device = status.st_dev;
	record.inode = status.st_ino;
	snprintf(record.path, sizeof(record.path), "%s", path ?: daemon->rundir_path);
	free(path);
	return record;
}

static bool take_if_fit(struct admission *admission, const struct lttctf_guest_record *record)
{
	if (record->uid != admission->ids.uid ||
	    record->pid_namespace != task_pid_namespace(admission->pid) ||
	    (record->flags & LTTCTF_GUEST_BORROWED) ||
	    !guest_rundir_is_seen_by(record, admission->pid))
		return false;
	admission->record = *record;
	return true;
}

static char *add_guest(struct admission *admission)
{
	const struct lttctf_guest_record *record = &admission->record;
	struct daemon *daemon = admission->daemon;
	char name[LTTCTF_FILE_NAME_SIZE];
	int result = -EEXIST;
	char *error;

	for (uint32_t number = 0; result == -EEXIST; number++) {
		lttctf_guest_record_name(name, record->uid, number);
		result = lttctf_guest_record_store(daemon->rundir, name, record);
	}
	if (result < 0)
		return xformat("cannot write to %s: %s; make room there", daemon->rundir_path,
			       strerror(-result));
	error = guests_add(daemon->collector, record, name);
	if (error)
		unlinkat(daemon->rundir, name, 0);
	return error;
}

/* Returns a descriptor of the new directory, or a negative errno value. */
static int make_in(struct admission *admission, const char *path)
{
	int base = open_directory_of_process(admission->pid, path);
	int guest = -EPERM;

	if (base < 0)
		return base;
	admission->record =
		(struct lttctf_guest_record){ admission->ids.uid,
					      .pid_namespace = task_pid_namespace(admission->pid) };
	snprintf(admission->record.path, sizeof(admission->record.path), "%s", path);
	if (act_as_user(admission->ids.uid, admission->ids.gid))
		guest = lttctf_guest_make(base, admission->daemon->control, &admission->record);
	act_as_self();
	close(base);
	return guest;
}

static char *make_guest(struct admission *admission)
{
	int in_memory = make_in(admission, "/dev/shm");
	int guest = in_memory < 0 ? make_in(admission, "/tmp") : in_memory;
	char *error;

	if (guest < 0)
		return xformat("pid %d has no place for its buffers, in its /dev/shm (%s) or /tmp; "
			       "give it one that it may write to, or record only @cpu and @sched",
			       admission->pid, strerror(-in_memory));
	error = add_guest(admission);
	if (error)
		guest_rundir_remove(guest, &admission->record);
	close(guest);
	return error;
}

static char *borrow(struct admission *admission)
{
	struct lttctf_guest_record *record = &admission->record;

	if (lttctf_rundir_is_for_guest(record->path) || record->uid != admission->ids.uid ||
	    !guest_rundir_is_seen_by(record, admission->pid))
		return xformat("pid %d is traced through %s, which this daemon cannot serve; end "
			       "that tracing, or record only @cpu and @sched",
			       admission->pid, record->path);
	record->flags = LTTCTF_GUEST_BORROWED;
	return add_guest(admission);
}

static char *choose_directory(struct admission *admission)
{
	struct lttctf_guest_record own = own_record(admission->daemon);
	const struct lttctf_guest_record *record = &admission->record;

	if (rundir_mapped_by(admission->pid, &admission->record))
		return (record->device == own.device && record->inode == own.inode) ||
				       guest_with_record(admission) ?
			       NULL :
			       borrow(admission);
	if (take_if_fit(admission, &own))
		return NULL;
	FOR_EACH_GUEST(guest, &admission->daemon->collector->processes) {
		if (take_if_fit(admission, &guest->record))
			return NULL;
	}
	return make_guest(admission);
}

/* The session's table may be there for an earlier pid, and hold what became of its functions. */
static char *copy_calls(const struct admission *admission, struct guest *guest, const char *name,
			uint64_t session_id)
{
	int fd = strchr(name, '/') ? -1 :
				     openat(admission->daemon->rundir, name, O_RDONLY | O_CLOEXEC);
	int result = fd < 0 ? -ENOENT : -EPERM;

	if (fd >= 0 && act_as_user(guest->record.uid, admission->ids.gid)) {
		if (guest->session_of_calls != session_id)
			unlinkat(guest->directory, name, 0);
		guest->session_of_calls = session_id;
		result = lttctf_guest_copy_file(fd, guest->directory, name, guest->record.uid);
	}
	act_as_self();
	fd_close(&fd);
	if (result == 0 || result == -EEXIST)
		return NULL;
	return xformat("cannot give pid %d the functions of --call in %s: %s; make room there",
		       admission->pid, guest->record.path, strerror(-result));
}

char *admit_process(struct daemon *daemon, const struct pairs *request, struct pairs *reply)
{
	struct admission admission = { daemon, .pid = (int32_t)pairs_number(request, "pid") };
	const char *name = pairs_find(request, "session");
	const char *calls = pairs_find(request, "calls");
	struct session *session = NULL;
	struct guest *guest;
	char *error;

	error = name ? find_session(daemon, name, &session) : NULL;
	if (error)
		return error;
	if (!task_read_status(admission.pid, &admission.ids) || !task_pid_namespace(admission.pid))
		return xformat("pid %d has ended, or is another user's; only root can trace those",
			       admission.pid);
	daemon_discover(daemon);
	guests_update(daemon->collector);
	error = choose_directory(&admission);
	if (error)
		return error;
	pairs_add(reply, "rundir", admission.record.path);
	guest = guest_with_record(&admission);
	if (!guest)
		return NULL;
	guest->used_ns = lttctf_monotonic_ns();
	if (!session) {
		guests_set_lasting(daemon->collector, guest, true);
		daemon->is_on_demand = false;
	}
	if (guest->record.flags & LTTCTF_GUEST_BORROWED)
		pairs_add_number(reply, "is-shared", 1);
	return calls && session ? copy_calls(&admission, guest, calls, session->settings.id) : NULL;
}
