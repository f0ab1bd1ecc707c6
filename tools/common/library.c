#include "tools/common/library.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "tools/common/alloc.h"

/* clang-format off */
#define LIBRARY(file, package) { file, file " cannot be loaded; on Debian, install " package, NULL }
#define OPTIONAL(is_built_in, file, package, headers) { \
	(is_built_in) ? (file) : NULL, \
	(is_built_in) ? file " cannot be loaded; on Debian, install " package : \
		file " cannot be loaded, since this lttctf was built without it; on Debian, install " \
		headers " and build it again", \
	NULL }
/* clang-format on */

static struct {
	const char *file; /* NULL if configure left it out */
	const char *load_error;
	void *_Atomic handle;
} libraries[] = {
	[LIBRARY_Z] = OPTIONAL(WITH_ZLIB, "libz.so.1", "zlib1g", "zlib1g-dev"),
	[LIBRARY_BZ2] = OPTIONAL(WITH_BZIP2, "libbz2.so.1", "libbz2-1.0", "libbz2-dev"),
	[LIBRARY_LZMA] = OPTIONAL(WITH_XZ, "liblzma.so.5", "liblzma5", "liblzma-dev"),
	[LIBRARY_ZSTD] = OPTIONAL(WITH_ZSTD, "libzstd.so.1", "libzstd1", "libzstd-dev"),
	[LIBRARY_CRYPTO] = OPTIONAL(WITH_OPENSSL, "libcrypto.so.3", "libssl3", "libssl-dev"),
	[LIBRARY_JSON] = OPTIONAL(WITH_JSON_C, "libjson-c.so.5", "libjson-c5", "libjson-c-dev"),
	[LIBRARY_DW] = LIBRARY("libdw.so.1", "libdw1"),
	[LIBRARY_DEBUGINFOD] = LIBRARY("libdebuginfod.so.1", "libdebuginfod1"),
	[LIBRARY_UNWIND] = OPTIONAL(WITH_LIBUNWIND, UNWIND_LIBRARY, "libunwind8", "libunwind-dev"),
#if WITH_ZYDIS
	[LIBRARY_ZYDIS] = LIBRARY(ZYDIS_LIBRARY, "libzydis4.0"),
#endif
	[LIBRARY_BPF] = OPTIONAL(WITH_LIBBPF, "libbpf.so.1", "libbpf1", "libbpf-dev"),
	[LIBRARY_CURSES] = LIBRARY("libncursesw.so.6", "libncursesw6"),
	[LIBRARY_HTTP] = LIBRARY("libmicrohttpd.so.12", "libmicrohttpd12"),
	[LIBRARY_CXX] = LIBRARY("libstdc++.so.6", "libstdc++6"),
};

const char *library_load(enum library library)
{
	if (!libraries[library].handle && libraries[library].file)
		libraries[library].handle = dlopen(libraries[library].file, RTLD_LAZY | RTLD_LOCAL);
	return libraries[library].handle ? NULL : libraries[library].load_error;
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
