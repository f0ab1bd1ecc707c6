/* Usage: newer dprintf|pidfd_spawn  Calls what reaches the kernel in another way in a newer glibc.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/wait.h>

#include "common.h"

static int print(int fd, const char *format, ...)
{
	va_list values;
	int count;

	va_start(values, format);
	count = vdprintf(fd, format, values);
	va_end(values);
	return count;
}

static void spawn(const char *function, char *program)
{
	int (*call)(int *, const char *, void *, void *, char **, char **) =
		dlsym(RTLD_DEFAULT, function);
	int pidfd = -1, status;
	pid_t child = -1;

	if (!call)
		exit(77);
	CHECK(call(&pidfd, program, NULL, NULL, (char *[]){ program, "/dev/null", NULL },
		   (char *[]){ "A=b", NULL }) == 0);
	CHECK(fcntl(pidfd, F_GETFD) == FD_CLOEXEC && (child = wait(&status)) > 0 && status == 0);
	printf("%d\n", child);
}

int main(int argc, char **argv)
{
	if (strcmp(argv[1], "dprintf") == 0) {
		int fd = open("out", O_WRONLY | O_CREAT | O_TRUNC, 0600);

		CHECK(dprintf(fd, "%0500d", argc) == 500 && print(fd, "%09000d", argc) == 9000);
		CHECK(dprintf(99, "%d", argc) == -1 && errno == EBADF);
	} else {
		spawn("pidfd_spawn", "/bin/cat");
		spawn("pidfd_spawnp", "cat");
	}
	return 0;
}
