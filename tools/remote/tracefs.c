#include "tools/remote/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#define USUAL_PLACE "/sys/kernel/tracing"

static int mount_unseen(void)
{
	int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
	int root = -1;
	int error;

	if (context < 0)
		return -1;
	if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
	error = errno;
	close(context);
	errno = error;
	return root;
}

/* Returns 0 or an errno value. O_TRUNC would erase the uprobes of everyone. */
static int try_to_write(int root)
{
	int fd = root < 0 ? -1 : openat(root, TRACEFS_UPROBES, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

int tracefs_open(const char **need)
{
	int root = open(USUAL_PLACE, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int error = try_to_write(root);

	if (error) {
		if (root >= 0)
			close(root);
		root = mount_unseen();
		error = try_to_write(root);
	}
	if (!error)
		return root;
	if (error == EPERM || error == EACCES)
		*need = root >= 0 ?
				"root, and a kernel that is not locked down" :
				"root with CAP_SYS_ADMIN, which in Docker takes --cap-add SYS_ADMIN";
	else
		*need = "Linux 5.4 or later, built with CONFIG_UPROBE_EVENTS";
	if (root >= 0)
		close(root);
	return -1;
}
