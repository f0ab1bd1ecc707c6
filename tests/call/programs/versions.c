/* Calls two versions of one function: the old realpath() refuses to allocate its result. */
#include <stdio.h>
#include <stdlib.h>

char *old_realpath(const char *path, char *resolved);
__asm__(".symver old_realpath, realpath@GLIBC_2.2.5");

int main(void)
{
	puts(old_realpath("/.", NULL) ? "allocated" : "refused");
	puts(realpath("/.", NULL) ? "allocated" : "refused");
	return 0;
}
