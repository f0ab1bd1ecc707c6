#include "tools/sessiond/source/ids.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "liblttctf/shared/clock.h"
#include "tools/common/alloc.h"
#include "tools/common/listing.h"
#include "tools/common/task.h"

/* It is beyond the kernel's highest pid, and leaves the guest's own id readable. */
#define STAND_IN_STEP 10000000

/* NS_GET_PID_FROM_PIDNS, since Linux 6.11. It takes a tid too. */
#define GET_ID_FROM_NAMESPACE _IOR(0xb7, 6, int)

#define MAX_REMEMBERED 65536

/* What checking one process counts as, against the file's allowance of reading. */
#define CHECK_COST (16 << 10)

static int32_t stand_in(const struct guest *guest, int32_t own_id)
{
	return (int32_t)((guest ? guest->number + 1 : 1) * STAND_IN_STEP +
			 (uint32_t)own_id % STAND_IN_STEP);
}

static void remember(struct map *map, int32_t key, int32_t value)
{
	if (map->count >= MAX_REMEMBERED)
		map_free(map);
	*(int32_t *)map_get(map, (uint32_t)key) = value;
}

static int32_t recall(const struct map *map, int32_t key)
{
	const int32_t *value = map_find(map, (uint32_t)key);

	return value ? *value : 0;
}

/* A guest could have us search all the time, so searches get half of it, and a second in hand. */
static bool may_search(uint64_t spent_ns)
{
	static _Thread_local uint64_t paid_until_ns;
	uint64_t now = lttctf_monotonic_ns();

	paid_until_ns = (paid_until_ns > now ? paid_until_ns : now) + 2 * spent_ns;
	return paid_until_ns - now < 2 * LTTCTF_NS_PER_SECOND;
}

/* Looks through a folder of /proc for a task of the namespace. An `own_id` of 0 matches any. */
static int32_t search(const char *folder, uint32_t pid_namespace, int32_t own_id)
{
	uint64_t began_ns = lttctf_monotonic_ns();
	struct listing tasks = listing_open(AT_FDCWD, may_search(0) ? folder : "");
	int32_t found = 0;

	for (int i = tasks.count - 1; !found && i >= 0; i--) {
		int32_t id = (int32_t)strtol(listing_name(&tasks, i), NULL, 10);
		struct task ids;

		if (id > 0 && task_pid_namespace(id) == pid_namespace &&
		    (!own_id || (task_read_status(id, &ids) && ids.own_tid == own_id)))
			found = id;
	}
	listing_close(&tasks);
	may_search(lttctf_monotonic_ns() - began_ns);
	return found;
}

void ids_open_namespace(struct guest *guest)
{
	uint32_t inode = guest->record.pid_namespace;
	char *path;

	guest->has_own_pids = inode && inode != lttctf_namespace_at("/proc/self/ns/pid");
	if (!guest->has_own_pids)
		return;
	path = xformat("/proc/%d/ns/pid", search("/proc", inode, 0));
	guest->pid_namespace = open(path, O_RDONLY | O_CLOEXEC);
	free(path);
}

/* Returns 0 if there is no such task now. */
static int32_t translate(const struct guest *guest, const char *folder, int32_t own_id)
{
	int id = own_id > 0 ? ioctl(guest->pid_namespace, GET_ID_FROM_NAMESPACE, own_id) : 0;

	if (id >= 0 || errno == ESRCH)
		return id > 0 ? id : 0;
	return search(folder, guest->record.pid_namespace, own_id);
}

static bool is_of_other_user(int32_t pid, uid_t uid)
{
	struct task ids;

	return uid && task_read_status(pid, &ids) && ids.uid != uid && ids.real_uid != uid;
}

int32_t ids_find_pid(const struct guest *guest, int32_t own_pid)
{
	int32_t pid = guest->has_own_pids ? translate(guest, "/proc", own_pid) : own_pid;

	return pid > 0 && pid < STAND_IN_STEP && !is_of_other_user(pid, guest->record.uid) ? pid :
											     0;
}

int32_t ids_pid_of_guest(struct guest *guest, int32_t own_pid)
{
	return ids_find_pid(guest, own_pid)	     ?:
		       recall(&guest->pids, own_pid) ?:
						       stand_in(guest, own_pid);
}

int32_t ids_pid_for_guest(struct guest *guest, int32_t pid)
{
	struct task ids;

	if (!guest->has_own_pids)
		return pid;
	if (task_pid_namespace(pid) == guest->record.pid_namespace && task_read_status(pid, &ids))
		remember(&guest->own_pids, pid, ids.own_tid);
	return recall(&guest->own_pids, pid);
}

/* A parent may well be another user's. It is 0 for the first process of a namespace. */
static int32_t parent_of(const struct buffer_file *file, int32_t own_pid)
{
	struct guest *guest = file->guest;

	if (!guest || !guest->has_own_pids || !own_pid)
		return own_pid;
	return translate(guest, "/proc", own_pid) ?: ids_pid_of_guest(guest, own_pid);
}

/* The name of a file in our own directory is true, since only we can have given it. */
void ids_correct_header(struct buffer_file *file)
{
	struct guest *guest = file->guest;

	if (file->checks->has_correct_header)
		return;
	file->checks->has_correct_header = true;
	file->own_pid = file->header.pid;
	if (!buffer_file_is_foreign(file))
		return;
	file->header.pid = file->maker	 ?:
				   guest ? ids_pid_of_guest(guest, file->own_pid) :
					   stand_in(NULL, file->own_pid);
	file->header.parent_pid = parent_of(file, file->header.parent_pid);
	if (guest && guest->has_own_pids)
		remember(&guest->pids, file->own_pid, file->header.pid);
}

int32_t ids_pid(const struct buffer_file *file, int32_t own_pid)
{
	struct file_checks *checks = file->checks;
	int32_t pid;

	if (own_pid == file->own_pid)
		return file->header.pid;
	if (!buffer_file_is_foreign(file))
		return own_pid;
	pid = recall(&checks->pids, own_pid);
	if (pid)
		return pid;
	if (!buffer_file_charge(file, CHECK_COST))
		pid = stand_in(file->guest, own_pid);
	else if (file->guest)
		pid = ids_pid_of_guest(file->guest, own_pid);
	else
		pid = is_of_other_user(own_pid, checks->uid) ? stand_in(NULL, own_pid) : own_pid;
	remember(&checks->pids, own_pid, pid);
	return pid;
}

struct lttctf_owner ids_process(const struct buffer_file *file, const struct lttctf_owner *owner)
{
	struct lttctf_owner process = *owner;

	if (!buffer_file_is_foreign(file))
		return process;
	if (!owner->process_key) {
		process.pid = file->header.pid;
		process.parent_pid = file->header.parent_pid;
	} else if (buffer_file_charge(file, CHECK_COST)) {
		process.pid = ids_pid(file, owner->pid);
		process.parent_pid = parent_of(file, owner->parent_pid);
	} else {
		process.pid = stand_in(file->guest, owner->pid);
	}
	return process;
}

/* A tid means something only within its process, so it needs no check. */
int32_t ids_tid(const struct buffer_file *file, const struct lttctf_owner *owner)
{
	int32_t tid;

	if (!file->guest || !file->guest->has_own_pids || !owner->tid)
		return owner->tid;
	if (owner->tid == owner->pid)
		return ids_pid(file, owner->pid);
	tid = recall(&file->checks->tids, owner->tid);
	if (!tid) {
		char *folder = xformat("/proc/%d/task", ids_pid(file, owner->pid));

		tid = translate(file->guest, folder, owner->tid) ?:
								   stand_in(file->guest, owner->tid);
		remember(&file->checks->tids, owner->tid, tid);
		free(folder);
	}
	return tid;
}
