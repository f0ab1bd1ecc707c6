/*
 * Tells the blocks that libc and the loader keep for themselves from those that they give to the
 * program. Valgrind has libc free its own at the exit, which would not be safe in a program whose
 * threads still run. So this goes by the stack: whatever libc allocates is its own, unless the
 * program called one of the few functions that give out memory.
 *
 * A callback that ends in a tail call leaves no frame, so the program's call may be in the middle
 * of libc's frames. It shows as a call through a pointer that arrives at such a function.
 */
#include "tools/analysis/analyzers/heap-owners.h"

#include <fnmatch.h>

#include "tools/symbols/exported-code.h"

#define ANY_DEPTH SIZE_MAX

/* A result of getaddrinfo() is smaller than this, and its cache of interfaces is larger. */
#define LARGEST_ADDRESS_RESULT 256

/* The loader allocates its own tables at most this many frames into the opening of a library. */
#define LOADER_TABLE_DEPTH 2

enum role {
	OTHER,
	GIVES, /* if the program called it */
	GIVES_ADDRESSES,
	GROWS_PROGRAMS_BLOCK, /* whoever called it */
	OPENS_LIBRARY,
	KEEPS, /* even inside a function that gives */
};

/* Where two functions end in the same code, the earlier rule holds for it. */
static const struct rule {
	enum role role;
	size_t depth; /* in frames of libc; what it allocates any deeper, it keeps */
	const char *functions; /* as extended patterns of fnmatch() */
} rules[] = {
	{ OTHER, 0, "" },
	{ KEEPS, 0,
	  "@(_IO_?(w)doallocbuf|_IO_file_doallocate|_IO_default_pbackfail|__nss_*|__resolv_*|get*_r)" },
	{ KEEPS, 0,
	  "@(?(__)mb*|wc@(s|r)*to@(mb|mbs)|btowc|wctob|fnmatch|fwide|*gettext|setenv|strerror_*)" },
	{ KEEPS, 0, "__libc_allocate_once_slow" },
	{ GROWS_PROGRAMS_BLOCK, 1,
	  "@(_IO_?(w)str_@(overflow|seekoff)|_obstack_@(begin*|newchunk))" },
	{ GIVES, 1, "@(new|dup)locale" },
	{ GIVES, 2, "@(fclose|fflush*|backtrace_symbols|catopen|sem_open|timer_create)" },
	{ GIVES, 3,
	  "@(?(_IO_|__)@(fopen?(64)|fdopen|popen|setmntent)|tmpfile*|fmemopen|fopencookie|open_?(w)memstream)" },
	{ GIVES, 3, "?(__)?(v)asprintf?(_chk)" },
	{ GIVES, 4, "@(iconv|__gconv)_open" },
	{ GIVES_ADDRESSES, 4, "getaddrinfo" },
	{ GIVES, ANY_DEPTH,
	  "@(?(__)str?(n)dup|wcsdup|?(__)getdelim|getline|*scanf|argz_*|envz_*)" },
	{ GIVES, ANY_DEPTH,
	  "@(*realpath*|canonicalize_file_name|getcwd|get_current_dir_name|tempnam)" },
	{ GIVES, ANY_DEPTH, "@(?(fd)opendir|scandir*|fts?(64)_*|glob?(64)|wordexp)" },
	{ GIVES, ANY_DEPTH,
	  "@(regcomp|regexec|re_@(compile_pattern|search*|match*)|tsearch|hcreate_r)" },
	{ GIVES, ANY_DEPTH,
	  "@(getifaddrs|if_nameindex|__sched_cpualloc|posix_spawn_file_actions_add*)" },
	{ GIVES, ANY_DEPTH, "pthread_@(attr_set@(affinity|sigmask)_np|getattr_*np)" },
	{ OPENS_LIBRARY, ANY_DEPTH, "dl?(m)open" },
};

static unsigned int rule_named(const char *name)
{
	for (unsigned int i = 1; i < ARRAY_SIZE(rules); i++) {
		if (fnmatch(rules[i].functions, name, FNM_EXTMATCH) == 0)
			return i;
	}
	return 0;
}

static bool is_in_libc(const struct location *location)
{
	return location_is_in(location, "libc.so");
}

static bool is_in_loader(const struct location *location)
{
	return location_is_in(location, "ld-");
}

static const struct exported_code *code_of(struct heap_owners *owners, struct module *module)
{
	size_t known = owners->code.count;
	struct exported_code *code =
		DICTIONARY_GET(&owners->code, struct exported_code, KEY(module));

	if (owners->code.count > known)
		exported_code_read(code, module, rule_named);
	return code;
}

static const struct rule *rule_at(struct heap_owners *owners, const struct location *location)
{
	if (!is_in_libc(location))
		return &rules[0];
	return &rules[exported_code_class(code_of(owners, location->module), location->address)];
}

static size_t depth_in_runtime(const struct stack *stack)
{
	size_t depth = 0;

	while (depth < stack->count &&
	       (is_in_libc(stack->locations[depth]) || is_in_loader(stack->locations[depth])))
		depth++;
	return depth;
}

static bool is_called_by_program(struct heap_owners *owners, const struct stack *stack,
				 size_t depth)
{
	const struct location *caller = stack->locations[depth];
	const struct exported_code *code = code_of(owners, caller->module);
	enum role role;

	if (!exported_code_may_call_back(code, caller->address) ||
	    rule_at(owners, caller)->role == KEEPS)
		return false;
	/* On AArch64 the loader's own calls of the allocator look the same. */
	if (!depth)
		return !code->is_arm || is_in_libc(caller);
	role = rule_at(owners, stack->locations[depth - 1])->role;
	return role == GIVES || role == GIVES_ADDRESSES || role == OPENS_LIBRARY;
}

/* The frames between the program's call and the allocator. */
static size_t depth_of_call(struct heap_owners *owners, const struct stack *stack)
{
	size_t limit = depth_in_runtime(stack);
	size_t depth = 0;

	while (depth < limit && !is_called_by_program(owners, stack, depth))
		depth++;
	return depth;
}

/* NULL if it has none. */
static const struct stack *stack_of(const struct leak *leak)
{
	return leak->stack && leak->stack->whole ? leak->stack->whole : leak->stack;
}

static bool is_named(struct location *location, const char *name)
{
	const char *own = location_symbol(location, NULL);

	return own && strcmp(own, name) == 0;
}

/* The C++ library's reserve for exceptions, made by its constructor. */
static bool is_exception_reserve(const struct stack *stack)
{
	size_t at = 0;
	const char *name;

	while (at < stack->count && location_is_in(stack->locations[at], "libstdc++.so"))
		at++;
	if (!at || at == stack->count || !is_in_loader(stack->locations[at]))
		return false;
	/* Another library's constructor may end in a tail call of new. */
	name = location_symbol(stack->locations[0], NULL);
	return !name || fnmatch("operator new*", name, 0) != 0;
}

/* Whatever these modules do, they do for libc. */
static bool is_under_name_service(const struct stack *stack)
{
	for (size_t i = 0; i < stack->count; i++) {
		if (location_is_in(stack->locations[i], "libnss_"))
			return true;
	}
	return false;
}

/* The place where the program called dlopen(), if the block is from that call. */
static const struct location *opening_call(struct heap_owners *owners, const struct stack *stack)
{
	size_t depth = depth_of_call(owners, stack);

	if (!depth || depth == stack->count || !is_in_loader(stack->locations[0]) ||
	    rule_at(owners, stack->locations[depth - 1])->role != OPENS_LIBRARY)
		return NULL;
	return stack->locations[depth];
}

/*
 * A library that was never closed is the program's leak, as a FILE is: the loader's record of it,
 * which alone comes from calloc(), and its names. A stripped loader has no names for its functions.
 */
static bool is_of_open_library(struct heap_owners *owners, const struct leak *leak)
{
	const struct stack *stack = stack_of(leak);
	const struct location *call = opening_call(owners, stack);
	size_t depth = 0;

	if (!call || !map_find(&owners->unclosed_calls, KEY(call)) ||
	    is_named(stack->locations[0], "fillin_rpath"))
		return false;
	while (is_in_loader(stack->locations[depth]) &&
	       !is_named(stack->locations[depth], "_dl_catch_exception"))
		depth++;
	return leak->is_from_calloc || depth > LOADER_TABLE_DEPTH;
}

static bool is_given_out(struct heap_owners *owners, const struct leak *leak, size_t depth)
{
	struct location *const *frames = stack_of(leak)->locations;
	const struct rule *called = rule_at(owners, frames[depth - 1]);

	if (rule_at(owners, frames[0])->role == GROWS_PROGRAMS_BLOCK)
		return true;
	if (called->role == OPENS_LIBRARY)
		return is_of_open_library(owners, leak);
	for (size_t i = 0; i < depth; i++) {
		if (is_in_loader(frames[i]) || rule_at(owners, frames[i])->role == KEEPS)
			return false;
	}
	if (called->role == GIVES_ADDRESSES &&
	    leak->amount.bytes / leak->amount.blocks > LARGEST_ADDRESS_RESULT)
		return false;
	return depth <= called->depth;
}

void heap_owners_start(struct heap_owners *owners, const struct heaps *heaps)
{
	*owners = (struct heap_owners){ 0 };
	FOR_EACH_VALUE(const struct leak, leak, &heaps->leaks) {
		const struct location *call = leak->stack && leak->is_from_calloc ?
						      opening_call(owners, stack_of(leak)) :
						      NULL;

		if (call)
			map_get(&owners->unclosed_calls, KEY(call));
	}
}

enum heap_owner heap_owner_of(struct heap_owners *owners, const struct leak *leak)
{
	const struct stack *stack = stack_of(leak);
	size_t depth = stack ? depth_of_call(owners, stack) : 0;

	if (stack && (is_exception_reserve(stack) || is_under_name_service(stack)))
		return OWNER_RUNTIME;
	if (!depth)
		return OWNER_PROGRAM;
	if (depth == stack->count && stack->is_truncated)
		return OWNER_UNKNOWN;
	for (size_t i = 0; i < depth; i++) {
		if (!code_of(owners, stack->locations[i]->module)->count)
			return OWNER_UNKNOWN;
	}
	return is_given_out(owners, leak, depth) ? OWNER_PROGRAM : OWNER_RUNTIME;
}

void heap_owners_free(struct heap_owners *owners)
{
	FOR_EACH_VALUE(struct exported_code, code, &owners->code)
		exported_code_free(code);
	dictionary_free(&owners->code);
	map_free(&owners->unclosed_calls);
}
