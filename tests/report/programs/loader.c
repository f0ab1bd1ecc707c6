/* Usage: loader [LIBRARY FUNCTION]... Loads each, calls the function, and unloads it. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		void *library = dlopen(argv[i], RTLD_NOW);

		if (!library || !((void *(*)(void))dlsym(library, argv[i + 1]))())
			return 1;
		dlclose(library);
	}
	return 0;
}
