#include "tools/ctf/library.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "tools/common/alloc.h"

#define LIBRARY(file, package)                                                    \
	{                                                                         \
		file, file " cannot be loaded; on Debian, install " package, NULL \
	}

static struct {
	const char *file;
	const char *absence;
	void *_Atomic handle;
} libraries[] = {
	[LIBRARY_Z] = LIBRARY("libz.so.1", "zlib1g"),
	[LIBRARY_BZ2] = LIBRARY("libbz2.so.1", "libbz2-1.0"),
	[LIBRARY_LZMA] = LIBRARY("liblzma.so.5", "liblzma5"),
	[LIBRARY_ZSTD] = LIBRARY("libzstd.so.1", "libzstd1"),
	[LIBRARY_CRYPTO] = LIBRARY("libcrypto.so.3", "libssl3"),
	[LIBRARY_DW] = LIBRARY("libdw.so.1", "libdw1"),
	[LIBRARY_CXX] = LIBRARY("libstdc++.so.6", "libstdc++6"),
};

const char *library_load(enum library library)
{
	if (!libraries[library].handle)
		libraries[library].handle = dlopen(libraries[library].file, RTLD_LAZY | RTLD_LOCAL);
	return libraries[library].handle ? NULL : libraries[library].absence;
}

void *library_symbol(enum library library, const char *name)
{
	void *symbol = dlsym(libraries[library].handle, name);

	if (symbol)
		return symbol;
	fprintf(stderr, "lttctf: %s lacks %s; install a later version\n", libraries[library].file,
		name);
	exit(EXIT_FAILURE);
}
