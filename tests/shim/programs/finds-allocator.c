/* Looks for mimalloc as portable programs do. An argument names a library to open first. */
#include <dlfcn.h>
#include <stdio.h>

void *mi_malloc(size_t size) __attribute__((weak));

int main(int count, char **words)
{
	void *library = count > 1 ? dlopen(words[1], RTLD_NOW) : RTLD_DEFAULT;
	void *(*found)(size_t size) = dlsym(library, "mi_malloc");

	if (mi_malloc)
		mi_malloc(4242);
	if (found)
		found(4242);
	printf("weak %d, dlsym %d\n", !!mi_malloc, found || dlsym(RTLD_DEFAULT, "mallocx"));
	return 0;
}
