/* Prints what a program that lacks add() can learn about it, and about its own state. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

extern int add(int left, int right) __attribute__((weak));

int main(void)
{
	printf("errno %d\n", errno);
	printf("dlerror %d\n", dlerror() != NULL);
	printf("weak %d\n", add != NULL);
	printf("dlsym %d\n", dlsym(RTLD_DEFAULT, "add") != NULL);
	printf("libffi %d\n", dlsym(RTLD_DEFAULT, "ffi_call") != NULL);
	for (int fd = 0; fd < 64; fd++) {
		if (fcntl(fd, F_GETFD) >= 0)
			printf("fd %d\n", fd);
	}
	return 0;
}
