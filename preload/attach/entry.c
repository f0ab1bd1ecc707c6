/* lttctf_attach(), which liblttctf/shared/attach-entry.h describes. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "liblttctf/process/init.h"
#include "liblttctf/process/primary-runtime.h"
#include "liblttctf/process/settings.h"
#include "liblttctf/shared/attach-entry.h"
#include "liblttctf/shared/sys.h"
#include "preload/attach/attachment.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/patch.h"
#include "preload/elf/real-function.h"
#include "preload/elf/segments.h"
#include "preload/wrappers/processes.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int lttctf_attach(const char *settings);

#ifdef __x86_64__

#define MAX_SETTINGS 64

struct request {
	const char *settings;
	const struct link_map *shim;
	int result;
};

/* The pid while a thread is in the entry. A child forked meanwhile has another, and is not kept
 * out. */
static _Atomic long entered_in;
static struct request *_Atomic pending;
static bool is_hidden;

/* The loader's lock guards the copy. */
static int use_settings(const char *settings)
{
	static char text[LTTCTF_ATTACH_SETTINGS_SIZE];
	static char *entries[MAX_SETTINGS + 1];
	size_t count = 0;

	if (strnlen(settings, sizeof(text)) == sizeof(text))
		return -E2BIG;
	stpcpy(text, settings);
	for (char *line = text; *line; count++) {
		if (count == MAX_SETTINGS)
			return -E2BIG;
		entries[count] = line;
		line += strcspn(line, "\n");
		if (*line)
			*line++ = '\0';
	}
	entries[count] = NULL;
	lttctf_settings_use(entries);
	return 0;
}

/* Returns 0 if it is no number, or too large. */
static uint64_t number_in(const char *text)
{
	uint64_t number = 0;

	for (; *text; text++) {
		if (*text < '0' || *text > '9' || __builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, *text - '0', &number))
			return 0;
	}
	return number;
}

static uint64_t session_in(const char *text)
{
	if (!text)
		return ATTACH_UNTIL_DETACHED;
	return strcmp(text, "any") == 0 ? ATTACH_FOR_ANY_SESSION : number_in(text);
}

static bool stays_visible(const char *name)
{
	return strcmp(name, "__gmon_start__") == 0 ||
	       strncmp(name, "lttctf_attach", strlen("lttctf_attach")) == 0;
}

static bool hide_symbols(const struct link_map *shim)
{
	const char *strings = dynamic_table(shim, DT_STRTAB);
	const Elf64_Sym *symbols = dynamic_table(shim, DT_SYMTAB);
	struct dl_phdr_info segments;
	bool is_done = segments_of(shim, &segments);
	size_t count = dynsym_count(shim);

	for (const Elf64_Sym *symbol = symbols; is_done && symbol < symbols + count; symbol++) {
		if (symbol->st_shndx != SHN_UNDEF && !stays_visible(strings + symbol->st_name))
			is_done = patch_hide_symbol(&segments, symbol);
	}
	patch_finish();
	return is_done;
}

/*
 * The name of a memfd leads to whatever has that descriptor by now, in whoever opens it. Debuggers
 * and the program's own symbolizer open every module, and would hang on a pipe or read from it.
 */
static void rename_if_in_memory(const struct link_map *shim)
{
	static const char name[] = "/memfd:liblttctf-preload.so";

	if (strncmp(shim->l_name, "/proc/thread-self/fd/", strlen("/proc/thread-self/fd/")) == 0 &&
	    strlen(shim->l_name) >= strlen(name))
		memcpy(shim->l_name, name, sizeof(name));
}

/* It runs before even RTLD_GLOBAL could let another object bind to the shim. */
__attribute__((constructor)) static void hide_if_late(void)
{
	struct dl_find_object found;

	if (!shim_is_late() || _dl_find_object(_DYNAMIC, &found) < 0)
		return;
	rename_if_in_memory(found.dlfo_link_map);
	is_hidden = hide_symbols(found.dlfo_link_map);
}

/* Later objects must find the shim's __gmon_start__(). */
static bool prepare_late_shim(const struct link_map *shim)
{
	static bool is_prepared;

	if (is_prepared)
		return true;
	if (!is_hidden || !dlopen(shim->l_name, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL))
		return false;
	lttctf_watch_forks();
	processes_watch_for_exit();
	return is_prepared = true;
}

static int attach(const struct request *request)
{
	int result = use_settings(request->settings);
	const char *version = lttctf_setting(LTTCTF_ATTACH_VERSION_SETTING) ?: "1";
	const char *rundir = lttctf_setting(LTTCTF_RUNDIR_VARIABLE);
	uint64_t session_id = session_in(lttctf_setting(LTTCTF_ATTACH_SESSION_SETTING));

	if (result < 0)
		return result;
	if (number_in(version) > LTTCTF_ATTACH_VERSION)
		return -EPROTONOSUPPORT;
	if (!number_in(version) || !session_id || !rundir || *rundir != '/' ||
	    strlen(rundir) >= LTTCTF_RUNDIR_PATH_SIZE)
		return -EINVAL;
	if (lttctf_other_primary())
		return -EEXIST;
	if (shim_is_late() && !prepare_late_shim(request->shim))
		return -ENOMEM;
	return attachment_begin(session_id);
}

static void do_nothing(void)
{
}

/*
 * dlsym() runs the resolver of an indirect function under the lock of dlopen() and dlclose(). So
 * every object is whole, and stays. dl_iterate_phdr() has a lock that promises less, and that a
 * child forked meanwhile would inherit locked.
 */
__attribute__((used)) static void (*serve_request(void))(void)
{
	struct request *request = atomic_exchange(&pending, NULL);

	if (request) {
		request->result = attach(request);
		lttctf_settings_use(NULL);
	}
	return do_nothing;
}

EXPORTED void lttctf_attach_under_lock(void) __attribute__((ifunc("serve_request")));

int lttctf_attach(const char *settings)
{
	struct request request = { .settings = settings, .result = -EINVAL };
	int saved_errno = errno;
	long pid = lttctf_sys(SYS_getpid);
	struct dl_find_object found;

	if (atomic_exchange(&entered_in, pid) == pid)
		return -EAGAIN;
	if (settings && _dl_find_object(_DYNAMIC, &found) == 0) {
		request.shim = found.dlfo_link_map;
		pending = &request;
		/* A handle is the object's link map, but a preloaded object has none. */
		(void)!dlsym(shim_is_late() ? found.dlfo_link_map : RTLD_DEFAULT,
			     "lttctf_attach_under_lock");
		pending = NULL;
	}
	entered_in = 0;
	errno = saved_errno;
	return request.result;
}

#else

int lttctf_attach(const char *settings)
{
	(void)settings;
	return -ENOSYS;
}

#endif
