#include "tools/symbols/demangle.h"

#include <ctype.h>

#include "tools/common/library.h"
#include "tools/symbols/problems.h"

#define RUST_HASH_DIGITS 16

typedef char *cxx_demangler(const char *name, char *buffer, size_t *length, int *status);

/* From libiberty/demangle.h, which clashes with libc's headers unless libiberty's build is copied.
 */
char *rust_demangle(const char *name, int options);

static bool is_rust_v0(const char *name)
{
	return strncmp(name, "_R", 2) == 0 && isupper((unsigned char)name[2]);
}

/* Rust's older form is that of a C++ name whose last part is a hash. */
static bool is_rust_legacy(const char *name)
{
	for (const char *at = name; (at = strstr(at, "17h"));) {
		at += strlen("17h");
		if (strspn(at, "0123456789abcdef") == RUST_HASH_DIGITS &&
		    at[RUST_HASH_DIGITS] == 'E')
			return true;
	}
	return false;
}

bool is_mangled(const char *name)
{
	return name && (strncmp(name, "_Z", 2) == 0 || is_rust_v0(name));
}

static char *demangle_rust(struct symbols *symbols, const char *name)
{
	if (WITH_LIBIBERTY)
		return rust_demangle(name, 0);
	if (is_rust_v0(name) || is_rust_legacy(name))
		note_problem(
			symbols,
			"Rust names stay mangled, since this lttctf was built without libiberty; on Debian, install libiberty-dev and build it again");
	return NULL;
}

static char *demangle_cxx(struct symbols *symbols, const char *name)
{
	const char *problem = library_load(LIBRARY_CXX);

	if (!problem)
		return ((cxx_demangler *)library_symbol(LIBRARY_CXX, "__cxa_demangle"))(
			name, NULL, NULL, &(int){ 0 });
	note_problem(symbols, "C++ names stay mangled, since %s", problem);
	return NULL;
}

const char *demangle(struct symbols *symbols, const char *name)
{
	char *plain;

	if (!is_mangled(name))
		return name;
	plain = demangle_rust(symbols, name);
	if (!plain && !is_rust_v0(name))
		plain = demangle_cxx(symbols, name);
	if (plain)
		name = arena_text(&symbols->arena, plain, strlen(plain));
	free(plain);
	return name;
}
