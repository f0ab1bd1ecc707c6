#include "tools/attach/refusals.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <linux/seccomp.h>
#include <pwd.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/attach/shim-file.h"
#include "tools/attach/tasks.h"
#include "tools/common/alloc.h"
#include "tools/common/process-title.h"
#include "tools/remote/exports.h"

#define YAMA_SCOPE "/proc/sys/kernel/yama/ptrace_scope"
/* How long a process may take to get from exec to having libc. */
#define START_ROUNDS 1000
#define START_ROUND_US 1000

struct check {
	const struct attach_request *request;
	struct attach_result *result;
	struct tracee *tracee;
	struct task *tasks;
	size_t task_count;
	bool is_starting; /* so the refusal may not last */
};

#define REFUSE(check, ...) refuse((check)->request, (check)->result, __VA_ARGS__)

enum attach_status refuse(const struct attach_request *request, struct attach_result *result,
			  enum attach_status status, const char *format, ...)
{
	char title[PROCESS_TITLE_SIZE];
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xformat_list(format, arguments);
	va_end(arguments);
	free(result->message);
	if (!process_title(request->pid, title))
		snprintf(title, sizeof(title), "%s", result->name);
	result->message = title[0] ? xformat("%s (pid %d) %s", title, request->pid, text) :
				     xformat("process %d %s", request->pid, text);
	free(text);
	return result->status = status;
}

/* The text is empty if the file cannot be read. */
static void read_small_file(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	memset(text, 0, size);
	if (fd < 0)
		return;
	if (read(fd, text, size - 1) < 0)
		text[0] = '\0';
	close(fd);
}

bool is_own_program(const char *name)
{
	static const char *const names[] = { "lttctf", "lttctf-sessiond", "lttctf-probe",
					     "lttctf-reaper", ATTACHER_NAME };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

static enum attach_status check_identity(struct check *check)
{
	int32_t pid = check->request->pid;
	struct task first;

	if (pid <= 0 || !task_read(pid, &first))
		return REFUSE(check, ATTACH_GONE,
			      "does not exist; `ps -e` lists the processes that do");
	memcpy(check->result->name, first.name, sizeof(first.name));
	if (first.pid != pid)
		return REFUSE(check, ATTACH_NOT_A_PROCESS,
			      "is a thread, not a process; use the id of its process, %d",
			      first.pid);
	if (first.is_kernels)
		return REFUSE(check, ATTACH_NOT_A_PROCESS,
			      "is a kernel thread; lttctf traces only programs");
	if (!check->task_count)
		return REFUSE(check, ATTACH_GONE,
			      "has ended, and is a zombie until its parent (pid %d) waits for it",
			      first.parent);
	if (pid == getpid() || is_own_program(first.name))
		return REFUSE(check, ATTACH_OWN,
			      "is part of lttctf, which cannot trace itself; name another process");
	check->result->uid = check->tasks[0].uid;
	return ATTACH_OK;
}

static enum attach_status check_permission(struct check *check)
{
	const struct task *task = &check->tasks[0];
	int error = -tracee_open(check->tracee, task->pid, task->tid);
	const struct passwd *user;

	if (!error)
		return ATTACH_OK;
	if (error != EACCES && error != EPERM) {
		check->is_starting = error == ENOENT || error == ESRCH;
		return REFUSE(check, check->is_starting ? ATTACH_GONE : ATTACH_FAILED,
			      "cannot be examined: %s", strerror(error));
	}
	if (geteuid() == 0)
		return REFUSE(
			check, ATTACH_NOT_PERMITTED,
			"is closed even to this root, which lacks CAP_SYS_PTRACE over it or is "
			"confined; run lttctf on the host, or give its container "
			"--cap-add SYS_PTRACE");
	if (task->uid == geteuid())
		return REFUSE(
			check, ATTACH_NOT_PERMITTED,
			"is not dumpable or has privileges that you lack, as after a change of "
			"user, so only root may look into it; run lttctf with sudo");
	user = getpwuid(task->uid);
	if (user)
		return REFUSE(check, ATTACH_NOT_PERMITTED,
			      "belongs to the user %s; run lttctf with sudo", user->pw_name);
	return REFUSE(check, ATTACH_NOT_PERMITTED, "belongs to the user %u; run lttctf with sudo",
		      task->uid);
}

static enum attach_status check_architecture(struct check *check)
{
#ifdef __x86_64__
	char *path = xformat("/proc/%d/exe", check->tracee->tid);
	union {
		Elf64_Ehdr header;
		char text[sizeof(Elf64_Ehdr) + 1];
	} start;

	read_small_file(path, start.text, sizeof(start.text));
	free(path);
	if (start.header.e_ident[EI_CLASS] != ELFCLASS32)
		return ATTACH_OK;
	return REFUSE(check, ATTACH_UNSUPPORTED,
		      "is a 32-bit program, and the shim is for x86-64; trace a 64-bit build");
#else
	return REFUSE(check, ATTACH_UNSUPPORTED,
		      "cannot load the shim while it runs, which works only on x86-64; start it "
		      "under `lttctf run`");
#endif
}

static enum attach_status check_libc(struct check *check)
{
	const struct tracee *tracee = check->tracee;
	const char *loader = tracee->loader ? basename(tracee->loader->path) : "";
	int32_t parent = check->tasks[0].parent;

	if (strstr(loader, "musl") || strcmp(loader, "libc.so") == 0)
		return REFUSE(check, ATTACH_UNSUPPORTED,
			      "uses musl, and the shim needs glibc; " WORKS_FROM_OUTSIDE);
	if (tracee->entry && !tracee->loader_base && strncmp(loader, "ld-", 3) != 0)
		return REFUSE(
			check, ATTACH_UNSUPPORTED,
			"is statically linked, so it cannot load the shim; " WORKS_FROM_OUTSIDE);
	check->is_starting = true;
	if (!tracee->libc || !tracee->libc->file || !tracee->loader)
		return REFUSE(check, ATTACH_UNSUPPORTED,
			      "does not use glibc, which the shim needs; " WORKS_FROM_OUTSIDE);
	if (syscall(SYS_kcmp, tracee->tid, parent, KCMP_VM, 0, 0) == 0)
		return REFUSE(
			check, ATTACH_UNSUPPORTED,
			"shares the memory of its parent, as after vfork; attach to that, pid %d",
			parent);
	check->is_starting = false;
	return ATTACH_OK;
}

/* Each version that it defines has a symbol of that name, unless lld has linked it. */
static bool lacks_glibc_version(const struct remote_module *libc, unsigned int minor)
{
	char *name = xformat("GLIBC_2.%u", minor);
	bool lacks_it = !remote_export(libc, name, NULL) && remote_export(libc, "GLIBC_2.3", NULL);

	free(name);
	return lacks_it;
}

static enum attach_status check_shim(struct check *check)
{
	const struct tracee *tracee = check->tracee;
	const char *path = check->request->shim;
	struct shim_file file;
	unsigned int minor;
	int error;

	if (tracee->shim && !module_export(tracee->shim, SHIM_ENTRY).size)
		return REFUSE(
			check, ATTACH_UNSUPPORTED,
			"has the shim of an earlier release, %s, which cannot be reused; restart "
			"it under this release's `lttctf run`",
			tracee->shim->path);
	if (tracee->shim || !path)
		return ATTACH_OK;
	error = -shim_file_open(&file, path);
	if (error)
		return REFUSE(check, ATTACH_FAILED, "cannot be given the shim, %s: %s", path,
			      strerror(error));
	minor = shim_file_glibc_minor(&file);
	shim_file_close(&file);
	if (minor && lacks_glibc_version(tracee->libc, minor))
		return REFUSE(
			check, ATTACH_UNSUPPORTED,
			"has a glibc older than 2.%u, which the shim needs; " WORKS_FROM_OUTSIDE,
			minor);
	return ATTACH_OK;
}

static enum attach_status check_ptrace(struct check *check)
{
	int error = -check->tracee->memory;
	char scope[4];

	/* Without a filter this fails with ESRCH, since we do not trace ourselves. */
	if (ptrace(PTRACE_CONT, getpid(), NULL, NULL) < 0 && errno != ESRCH)
		return REFUSE(
			check, ATTACH_NO_PTRACE,
			"cannot be paused, since a seccomp filter forbids lttctf to use ptrace; "
			"in Docker, use --cap-add SYS_PTRACE");
	if (error <= 0)
		return ATTACH_OK;
	read_small_file(YAMA_SCOPE, scope, sizeof(scope));
	if (scope[0] == '3')
		return REFUSE(check, ATTACH_NO_PTRACE,
			      "cannot be paused, since Yama forbids all ptrace until the next boot "
			      "(kernel.yama.ptrace_scope is 3); start it under `lttctf run`");
	if (scope[0] > '0')
		return REFUSE(
			check, ATTACH_NO_PTRACE,
			"cannot be paused, since Yama restricts ptrace; run lttctf with sudo, or "
			"`sudo sysctl kernel.yama.ptrace_scope=0`");
	return REFUSE(check, ATTACH_NO_PTRACE,
		      "cannot be paused, since its memory cannot be opened (%s); run lttctf with "
		      "sudo, or look for a rule of AppArmor or SELinux",
		      strerror(error));
}

static enum attach_status check_task(struct check *check, const struct task *task)
{
	struct task tracer = { .name = "" };

	/* Attachers take turns. */
	if (task->tracer && task_read(task->tracer, &tracer) &&
	    strcmp(tracer.name, ATTACHER_NAME) != 0)
		return REFUSE(
			check, ATTACH_TRACED,
			"is being traced by %s (pid %d), and can have only one tracer; end that "
			"one first",
			tracer.name, tracer.pid);
	if (task->state == 'T')
		return REFUSE(
			check, ATTACH_STOPPED,
			"is stopped, and must run to load the shim; use `kill -CONT %d` first",
			task->pid);
	if (task->seccomp_mode == SECCOMP_MODE_STRICT)
		return REFUSE(
			check, ATTACH_UNSUPPORTED,
			"is in seccomp's strict mode, so loading the shim would kill it; " WORKS_FROM_OUTSIDE);
	if (task->seccomp_mode && !check->request->is_despite_seccomp)
		return REFUSE(
			check, ATTACH_SECCOMP,
			"has a seccomp filter, which may kill it for a system call of the shim; "
			"add --" ATTACH_SECCOMP_OPTION " if the filter allows them or only "
			"returns errors, as Docker's does");
	if (task->has_shadow_stack)
		return REFUSE(
			check, ATTACH_UNSUPPORTED,
			"uses shadow stacks, so a paused thread could not be resumed; " WORKS_FROM_OUTSIDE);
	return ATTACH_OK;
}

static enum attach_status check_tasks(struct check *check)
{
	enum attach_status status = ATTACH_OK;

	for (size_t i = 0; !status && i < check->task_count; i++)
		status = check_task(check, &check->tasks[i]);
	return status;
}

static enum attach_status check_freezer(struct check *check)
{
	char text[TASK_TEXT_SIZE];
	const char *group;
	char *path;

	task_read_file(check->tracee->tid, "cgroup", text);
	group = strstr(text, "0::/");
	if (!group)
		return ATTACH_OK;
	path = xformat("/sys/fs/cgroup%.*s/cgroup.events", (int)strcspn(group + 3, "\n"),
		       group + 3);
	read_small_file(path, text, sizeof(text));
	free(path);
	if (!task_field(text, "frozen ", 10))
		return ATTACH_OK;
	return REFUSE(
		check, ATTACH_STOPPED,
		"is in a frozen cgroup, and must run to load the shim; thaw it first, as with "
		"`docker unpause`");
}

enum attach_status refusals_check(const struct attach_request *request, struct tracee *tracee,
				  struct attach_result *result)
{
	/* What cannot be changed comes before what the user might change in vain. */
	static enum attach_status (*const steps[])(struct check *) = {
		check_identity, check_permission, check_architecture, check_libc,
		check_shim,	check_ptrace,	  check_tasks,	      check_freezer,
	};

	*tracee = (struct tracee){ 0 };
	for (int round = 0;; round++) {
		struct check check = { .request = request, .result = result, .tracee = tracee };

		*result = (struct attach_result){ 0 };
		check.tasks = tasks_read(request->pid, &check.task_count);
		for (size_t i = 0; !result->status && i < ARRAY_SIZE(steps); i++)
			steps[i](&check);
		free(check.tasks);
		if (!check.is_starting || round == START_ROUNDS)
			break;
		free(result->message);
		tracee_close(tracee);
		usleep(START_ROUND_US);
	}
	result->rundir = tracee->rundir ? xstrdup(tracee->rundir) : NULL;
	return result->status;
}
