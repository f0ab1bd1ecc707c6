/* Libraries that are loaded at first use, so that a command which needs none pays for none. */
#ifndef LTTCTF_COMMON_LIBRARY_H
#define LTTCTF_COMMON_LIBRARY_H

enum library {
	LIBRARY_Z,
	LIBRARY_BZ2,
	LIBRARY_LZMA,
	LIBRARY_ZSTD,
	LIBRARY_CRYPTO,
	LIBRARY_JSON,
	LIBRARY_DW,
	LIBRARY_DEBUGINFOD,
	LIBRARY_UNWIND,
	LIBRARY_ZYDIS,
	LIBRARY_BPF,
	LIBRARY_CURSES,
	LIBRARY_HTTP,
	LIBRARY_CXX
};

/* Returns NULL, or why it cannot be loaded. One that configure left out never can. */
const char *library_load(enum library library);

void *library_symbol(enum library library, const char *name) __attribute__((returns_nonnull));

/* A function of a loaded library, with the type that its header gives. */
#define FROM(library, function) \
	((__typeof__(&function))library_symbol(LIBRARY_##library, #function))

#endif
