/* The runtime's hooks. They set up each new process image, and write its first journal entries. */
#include <fcntl.h>
#include <string.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/shared/sys.h"
#include "preload/attach/attachment.h"
#include "preload/base/absolute-path.h"
#include "preload/base/argv-field.h"
#include "preload/elf/real-function.h"
#include "preload/event/describe-fd.h"
#include "preload/event/event.h"
#include "preload/image/child-environment.h"
#include "preload/image/modules.h"
#include "preload/image/notices.h"
#include "preload/stacks/capture.h"
#include "preload/wrappers/stdio-hooks.h"

/* Arguments beyond this are left out, which `argc` shows. */
#define LONGEST_COMMAND_LINE (96 << 10)

/* Copied, because servers write their status over the original. */
static struct {
	char executable[PATH_TEXT_SIZE];
	int count;
	char *arguments;
	size_t size;
} command;

/* clang-format off */
#define PROCESS_FIELDS INT("pid", int32_t, process->pid) INT("ppid", int32_t, process->parent_pid) \
	BOOL("forked", is_child) STRING("executable", command.executable) \
	STRING("cwd", cwd) INT("argc", int, command.count) STRING_LIST("argv", command.arguments, command.size) \
	BOOL("vforked", origin == LTTCTF_ORIGIN_VFORK)
#define ATTACH_FIELDS INT("pid", int32_t, process->pid) BOOL("preloaded", !shim_is_late())
/* clang-format on */

DEFINE_SITE(process_site, "lttctf:process", JOURNAL, POINT, PROCESS_FIELDS)
DEFINE_SITE(attach_site, "lttctf:attach", JOURNAL, POINT, ATTACH_FIELDS)

static void copy_arguments(void)
{
	char **arguments = lttctf_initial_arguments();
	size_t size = 0;

	for (; arguments[command.count]; command.count++)
		size += strlen(arguments[command.count]) + 1;
	size = size < LONGEST_COMMAND_LINE ? size : LONGEST_COMMAND_LINE;
	command.arguments = lttctf_map_private(size);
	if (command.arguments)
		command.size = argv_field_pack(command.arguments, size, arguments);
}

/* What ps shows. By now the program may have put anything in its argv. */
static void copy_title(void)
{
	long fd =
		lttctf_sys(SYS_openat, AT_FDCWD, "/proc/thread-self/cmdline", O_RDONLY | O_CLOEXEC);
	static char title[LONGEST_COMMAND_LINE];
	long size = fd < 0 ? 0 : lttctf_sys(SYS_pread64, fd, title, sizeof(title) - 1, 0);

	if (fd >= 0)
		lttctf_sys(SYS_close, fd);
	/* A server pads its title with terminators. */
	while (size > 0 && !title[size - 1])
		size--;
	if (size <= 0)
		size = stpcpy(title, lttctf_process.settings.program) - title;
	title[size] = '\0';
	command.arguments = title;
	command.size = size + 1;
	command.count = 0;
	for (size_t i = 0; i < command.size; i++)
		command.count += !title[i];
}

static void record_process(const struct lttctf_owner *process, enum lttctf_process_origin origin)
{
	/* The process lock guards it, which spares the stack. */
	static char cwd[PATH_TEXT_SIZE];
	bool is_child = origin == LTTCTF_ORIGIN_FORK || origin == LTTCTF_ORIGIN_VFORK;

	if (origin == LTTCTF_ORIGIN_EXEC)
		copy_arguments();
	if (origin == LTTCTF_ORIGIN_ATTACH)
		copy_title();
	if (!is_child)
		path_of_executable(command.executable);
	path_make_absolute(cwd, "");
	lttctf_journal_add(process, process_site(), SLOTS(PROCESS_FIELDS));
	if (origin != LTTCTF_ORIGIN_VFORK)
		stacks_forget();
	if (is_child) {
		modules_record_all(process);
		return;
	}
	if (origin == LTTCTF_ORIGIN_ATTACH) {
		lttctf_journal_add(process, attach_site(), SLOTS(ATTACH_FIELDS));
		modules_forget_all();
		fd_forget_all();
	}
	modules_scan(process);
	child_environment_init();
	notice_go_program(process);
	/* A late shim does the rest along with its other patches. */
	if (shim_is_late())
		return;
	notice_untraced_allocators(process);
	if (!stdio_hooks_install(patch_word))
		notice_add(process, STDIO_NOTICE);
}

const struct lttctf_shim_hooks lttctf_shim_hooks = {
	.record_process = record_process,
	.capture_stack = stacks_capture,
	.is_late = shim_is_late,
	.refresh_site = attachment_refresh_site,
	.before_child = attachment_before_child,
};
