/* The runtime's hooks. They set up each new process image, and write its first journal entries. */
#include <string.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/settings.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/absolute-path.h"
#include "preload/base/argv-field.h"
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
	BOOL("forked", origin != LTTCTF_ORIGIN_EXEC) STRING("executable", command.executable) \
	STRING("cwd", cwd) INT("argc", int, command.count) STRING_LIST("argv", command.arguments, command.size) \
	BOOL("vforked", origin == LTTCTF_ORIGIN_VFORK)
/* clang-format on */

DEFINE_SITE(process_site, "lttctf:process", JOURNAL, POINT, PROCESS_FIELDS)

static void copy_command(void)
{
	char **arguments = lttctf_initial_arguments();
	size_t size = 0;

	path_of_executable(command.executable);
	for (; arguments[command.count]; command.count++)
		size += strlen(arguments[command.count]) + 1;
	size = size < LONGEST_COMMAND_LINE ? size : LONGEST_COMMAND_LINE;
	command.arguments = lttctf_map_private(size);
	if (command.arguments)
		command.size = argv_field_pack(command.arguments, size, arguments);
}

static void record_process(const struct lttctf_owner *process, enum lttctf_process_origin origin)
{
	/* The process lock guards it, which spares the stack. */
	static char cwd[PATH_TEXT_SIZE];

	if (origin == LTTCTF_ORIGIN_EXEC)
		copy_command();
	path_make_absolute(cwd, "");
	lttctf_journal_add(process, process_site(), SLOTS(PROCESS_FIELDS));
	if (origin != LTTCTF_ORIGIN_EXEC) {
		if (origin == LTTCTF_ORIGIN_FORK)
			stacks_forget();
		modules_record_all(process);
		return;
	}
	modules_scan(process);
	child_environment_init();
	notice_go_program(process);
	notice_untraced_allocators(process);
	if (!stdio_hooks_install())
		notice_add(process, "has a libc whose stdio cannot be hooked, so the reads and "
				    "writes inside stdio are not in the trace");
}

const struct lttctf_shim_hooks lttctf_shim_hooks = {
	.record_process = record_process,
	.capture_stack = stacks_capture,
};
