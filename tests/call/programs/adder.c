/* Calls add() by name, and through a pointer that the loader fills. */
#include <dlfcn.h>
#include <stdio.h>

#include "sample.h"

static int (*volatile pointer)(int, int) = add;

int main(void)
{
	Dl_info place;

	printf("%d\n", add(1, 2));
	printf("%d\n", pointer(3, 4));
	puts(dlsym(RTLD_DEFAULT, "add") == (void *)pointer ? "one address" : "two addresses");
	if (dladdr((void *)pointer, &place))
		printf("%s in %s\n", place.dli_sname, place.dli_fname);
	return 0;
}
