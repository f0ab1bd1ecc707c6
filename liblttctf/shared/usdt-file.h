/* Finds the USDT probes of an ELF file, in its stapsdt notes. Nothing in the file is trusted. */
#ifndef LTTCTF_SHARED_USDT_FILE_H
#define LTTCTF_SHARED_USDT_FILE_H

#include <elf.h>

#include "liblttctf/shared/usdt-argument.h"

#define LTTCTF_USDT_MAX_SITES 16384
#define LTTCTF_USDT_MAX_NAME 127

/* One place at which a probe fires. Addresses are the file's own. The texts are from load(). */
struct lttctf_usdt_site {
	uint64_t address;
	uint64_t semaphore; /* or 0 */
	const char *provider;
	const char *name;
	const char *arguments;

	/* lttctf_usdt_choose() sets these. */
	uint32_t sessions;
	uint32_t strings; /* a bit for each argument that is to be read as one */
	uint8_t role;
};

struct lttctf_usdt_symbols {
	const char *entries;
	size_t count;
	const char *names;
	size_t names_size;
};

/* Starts with its first two members. */
struct lttctf_usdt_file {
	/* Returns those bytes of the file, which must last and need no alignment; or NULL. */
	const void *(*load)(void *context, uint64_t offset, uint64_t size);
	void *context;

	size_t skipped; /* notes that are damaged, or beyond the limit */
	Elf64_Ehdr header;
	const char *sections;
	bool has_read_symbols;
	struct lttctf_usdt_symbols symbols;
};

/* Returns how many sites the file has, and stores as many of them as there is room for. */
size_t lttctf_usdt_find_sites(struct lttctf_usdt_file *file, struct lttctf_usdt_site *sites,
			      size_t room);

/* The table of that type, which may be empty. Its names end in a terminator. */
struct lttctf_usdt_symbols lttctf_usdt_read_symbols(struct lttctf_usdt_file *file, uint32_t type);

/*
 * Parses the site's arguments, and adds to each the address of its symbol in a module that is
 * loaded at `base`. One whose symbol is missing or ambiguous gets LTTCTF_USDT_UNKNOWN.
 */
void lttctf_usdt_locate_arguments(struct lttctf_usdt_file *file,
				  const struct lttctf_usdt_site *site, uint64_t base,
				  struct lttctf_usdt_arguments *arguments);

#endif
