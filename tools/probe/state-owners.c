/* Finds the other process that a thread waits for: a child, a pipe's other end, a lock's holder. */
#include "tools/probe/state-wait.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/dictionary.h"
#include "tools/probe/clock.h"

#define MAX_DESCRIPTORS_SEARCHED 1024
/* An end changes hands, as when a shell starts the next command. */
#define PIPE_MEMORY_NS (100 * LTTCTF_NS_PER_MS)

struct pipe_end {
	int32_t pid;
	bool is_child;
};

static int32_t child_known_as(int32_t parent, int32_t inner_pid)
{
	int32_t children[MAX_CHILDREN];
	size_t count = task_read_children(parent, children);
	struct task status;

	for (size_t i = 0; i < count; i++) {
		if (task_read_living(children[i], &status) && status.own_tid == inner_pid)
			return children[i];
	}
	return 0;
}

int32_t awaited_child(const struct wait *wait, int32_t inner_pid)
{
	const struct thread *thread = wait->thread;
	int32_t children[MAX_CHILDREN];

	if (inner_pid <= 0)
		return wait->status.thread_count == 1 &&
				       task_read_children(thread->tid, children) == 1 ?
			       children[0] :
			       0;
	if (wait->status.own_tid == thread->tid)
		return inner_pid;
	return child_known_as(thread->tid, inner_pid) ?:
		       child_known_as(thread->process->pid, inner_pid);
}

/* The permissions of a descriptor's link tell how it was opened. */
static mode_t access_of(int directory, const char *link)
{
	struct stat status;

	return fstatat(directory, link, &status, AT_SYMLINK_NOFOLLOW) < 0 ?
		       0 :
		       status.st_mode & (S_IRUSR | S_IWUSR);
}

static bool has_other_end(int32_t pid, const char *path, mode_t own_access)
{
	size_t length = strlen(path);
	char text[PATH_MAX];
	struct dirent *entry;
	bool is_found = false;
	DIR *directory;

	snprintf(text, sizeof(text), "/proc/%d/fd", pid);
	directory = opendir(text);
	if (!directory)
		return false;
	for (int i = 0; !is_found && i < MAX_DESCRIPTORS_SEARCHED && (entry = readdir(directory));
	     i++)
		is_found = readlinkat(dirfd(directory), entry->d_name, text, sizeof(text)) ==
				   (ssize_t)length &&
			   memcmp(text, path, length) == 0 &&
			   access_of(dirfd(directory), entry->d_name) & ~own_access;
	closedir(directory);
	return is_found;
}

static int32_t child_with_end(int32_t parent, int32_t except, const char *path, mode_t access)
{
	int32_t children[MAX_CHILDREN];
	size_t count = task_read_children(parent, children);

	for (size_t i = 0; i < count; i++) {
		if (children[i] != except && has_other_end(children[i], path, access))
			return children[i];
	}
	return 0;
}

/* Only its near relatives are searched. A process that holds both ends signals itself with it. */
static struct pipe_end search_for_end(const struct thread *thread, int fd, const char *path)
{
	const struct process *process = thread->process;
	char link[64];
	mode_t access;
	int32_t pid;

	snprintf(link, sizeof(link), "/proc/%d/fd/%d", thread->tid, fd);
	access = access_of(AT_FDCWD, link);
	if (!access || has_other_end(thread->tid, path, access))
		return (struct pipe_end){ 0 };
	pid = child_with_end(thread->tid, 0, path, access);
	if (!pid && thread->tid != process->pid)
		pid = child_with_end(process->pid, 0, path, access);
	if (pid)
		return (struct pipe_end){ pid, true };
	pid = child_with_end(process->parent_pid, process->pid, path, access);
	if (!pid && has_other_end(process->parent_pid, path, access))
		pid = process->parent_pid;
	return (struct pipe_end){ .pid = pid };
}

int32_t pipe_other_end(struct wait *wait, int fd, const char *path, bool *is_child)
{
	static struct dictionary known;
	static uint64_t expiry_ns;
	uint64_t key[] = { wait->thread->tid, fd, dictionary_hash(path, strlen(path)) };
	struct pipe_end *end;

	if (probe_now() >= expiry_ns) {
		dictionary_free(&known);
		known = (struct dictionary){ 0 };
		expiry_ns = probe_now() + PIPE_MEMORY_NS;
	}
	end = dictionary_find(&known, key, sizeof(key));
	if (!end) {
		if (!search_begin(wait))
			return 0;
		end = dictionary_get(&known, key, sizeof(key), sizeof(*end));
		*end = search_for_end(wait->thread, fd, path);
		search_end();
	}
	*is_child = end->is_child;
	return end->pid;
}

/*
 * In /proc/locks a lock's line is followed by those of its waiters, which have an arrow. They
 * name no thread, so a process that waits for two holders gets neither.
 */
int32_t file_lock_holder(struct wait *wait)
{
	int32_t holder = 0;
	int32_t found = 0;
	char line[256];
	FILE *file;

	if (!search_begin(wait))
		return 0;
	file = fopen("/proc/locks", "re");
	while (file && fgets(line, sizeof(line), file)) {
		const char *access = strstr(line, " WRITE ") ?: strstr(line, " READ ");
		int32_t pid = access ? (int32_t)strtol(strchr(access + 1, ' '), NULL, 10) : 0;

		if (!strstr(line, "->"))
			holder = pid;
		else if (pid == wait->thread->process->pid)
			found = found && found != holder ? -1 : holder;
	}
	if (file)
		fclose(file);
	search_end();
	return found > 0 ? found : 0;
}
