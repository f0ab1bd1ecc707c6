#include "liblttctf/shared/lineage.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

#define LINEAGE_LENGTH 32

static _Atomic int32_t pids[LINEAGE_LENGTH];
static atomic_uint added;

bool lttctf_lineage_has(int32_t pid)
{
	for (int i = 0; i < LINEAGE_LENGTH; i++) {
		if (pids[i] == pid)
			return true;
	}
	return false;
}

void lttctf_lineage_add(int32_t pid)
{
	if (!lttctf_lineage_has(pid))
		pids[added++ % LINEAGE_LENGTH] = pid;
}

static int32_t pid_at(const char *at)
{
	int32_t pid = 0;

	for (; *at >= '0' && *at <= '9' && pid < INT32_MAX / 10; at++)
		pid = pid * 10 + (*at - '0');
	return pid;
}

/* Returns 0 if it is unknown. The file starts as "12 (name) S 11 ". */
static int32_t parent_of(int32_t pid)
{
	char text[128];
	struct lttctf_string_builder path = lttctf_string_start(text, sizeof(text));
	const char *at;
	long size;
	int fd;

	lttctf_string_add(&path, "/proc/");
	lttctf_string_add_number(&path, (uint64_t)pid, 10);
	lttctf_string_add(&path, "/stat");
	fd = (int)lttctf_sys(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	size = lttctf_sys(SYS_pread64, fd, text, sizeof(text) - 1, 0);
	lttctf_sys(SYS_close, fd);
	text[size > 0 ? size : 0] = '\0';
	at = strrchr(text, ')');
	return at && strlen(at) >= strlen(") S ") ? pid_at(at + strlen(") S ")) : 0;
}

void lttctf_lineage_add_ancestors(const char *passed_on)
{
	int32_t pid = (int32_t)lttctf_sys(SYS_getppid);

	/* Half of the room is left for forks to come. */
	for (int i = 0; pid && i < LINEAGE_LENGTH / 2; i++, pid = parent_of(pid))
		lttctf_lineage_add(pid);
	for (const char *end; passed_on && (end = strchr(passed_on, ',')); passed_on = end + 1)
		lttctf_lineage_add(pid_at(passed_on));
}
