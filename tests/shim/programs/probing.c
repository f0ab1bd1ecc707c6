/* Usage: probing NAME...  Prints the functions that it finds by weak references, and by dlsym(). */
#include <dlfcn.h>
#include <stdio.h>

#define EACH(X) X(close_range) X(pthread_cond_clockwait) X(epoll_pwait2) X(pidfd_spawnp) X(fsync)
#define DECLARE(name) extern void weak_##name(void) __asm__(#name) __attribute__((weak));
#define PRINT(name) weak_##name ? puts("weak " #name) : 0;

EACH(DECLARE)

/* As a library, this runs before the shim's own constructors. */
__attribute__((constructor)) static void probe(int argc, char **argv)
{
	EACH(PRINT)
	for (int i = 1; i < argc; i++) {
		if (dlsym(RTLD_DEFAULT, argv[i]))
			printf("dlsym %s\n", argv[i]);
	}
}

int main(void)
{
	return 0;
}
