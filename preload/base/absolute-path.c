#include "preload/base/absolute-path.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "liblttctf/process/settings.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"

/* Adds the name to the folder that is in the first `length` bytes. */
static void join(char *path, size_t length, const char *name)
{
	struct lttctf_string_builder text =
		lttctf_string_start(path + length, PATH_TEXT_SIZE - length);

	if (length && *name && path[length - 1] != '/')
		lttctf_string_add(&text, "/");
	lttctf_string_add(&text, length && strncmp(name, "./", 2) == 0 ? name + 2 : name);
	if (text.truncated)
		memcpy(path + PATH_TEXT_SIZE - sizeof("..."), "...", sizeof("..."));
}

static size_t read_link(char *path, const char *link)
{
	long length = lttctf_sys(SYS_readlinkat, AT_FDCWD, link, path, PATH_TEXT_SIZE - 1);

	return length > 0 && length < PATH_TEXT_SIZE - 1 ? (size_t)length : 0;
}

void path_copy(char path[PATH_TEXT_SIZE], const char *name)
{
	join(path, 0, name);
}

void path_make_absolute(char path[PATH_TEXT_SIZE], const char *name)
{
	long size = name[0] == '/' ? 0 : lttctf_sys(SYS_getcwd, path, PATH_TEXT_SIZE);

	join(path, size > 0 ? (size_t)size - 1 : 0, name);
}

void path_of_executable(char path[PATH_TEXT_SIZE])
{
	/* Where the loader was run as a program, /proc names the loader. */
	size_t length = getauxval(AT_BASE) ? read_link(path, "/proc/self/exe") : 0;

	/* Emulators know only that name, but it leads nowhere once the main thread has ended. */
	if (!length && getauxval(AT_BASE))
		length = read_link(path, "/proc/thread-self/exe");
	if (length)
		path[length] = '\0';
	else
		path_make_absolute(path, (const char *)getauxval(AT_EXECFN));
}

/* Of the thread with this id, or for 0 of the main one. */
static size_t read_mapping(char *path, long tid, uintptr_t start, uintptr_t end)
{
	char link[64];
	struct lttctf_string_builder text = lttctf_string_start(link, sizeof(link));

	lttctf_string_add(&text, tid ? "/proc/" : "/proc/self");
	if (tid)
		lttctf_string_add_number(&text, (uint64_t)tid, 10);
	lttctf_string_add(&text, "/map_files/");
	lttctf_string_add_number(&text, start, 16);
	lttctf_string_add(&text, "-");
	lttctf_string_add_number(&text, end, 16);
	return read_link(path, link);
}

/* /proc/self lists none once the main thread has ended, and /proc/thread-self never does. */
size_t path_of_mapping(char path[PATH_TEXT_SIZE], uintptr_t start, uintptr_t end)
{
	size_t length = read_mapping(path, 0, start, end) ?:
				read_mapping(path, lttctf_sys(SYS_gettid), start, end);

	path[length] = '\0';
	return length;
}

void path_from_descriptor(char path[PATH_TEXT_SIZE], int fd, const char *name)
{
	char link[40];
	struct lttctf_string_builder text = lttctf_string_start(link, sizeof(link));

	if (fd == AT_FDCWD || name[0] == '/') {
		path_make_absolute(path, name);
		return;
	}
	/* /proc/self/fd is empty once the main thread has ended. */
	lttctf_string_add(&text, "/proc/thread-self/fd/");
	lttctf_string_add_number(&text, (unsigned int)fd, 10);
	join(path, read_link(path, link), name);
}

void path_search(char path[PATH_TEXT_SIZE], const char *name)
{
	const char *folder = lttctf_getenv("PATH");

	if (strchr(name, '/')) {
		path_make_absolute(path, name);
		return;
	}
	for (folder = folder ? folder : DEFAULT_SEARCH_PATH; *folder; folder += *folder == ':') {
		size_t length = strcspn(folder, ":");

		if (length < PATH_TEXT_SIZE) {
			join(memcpy(path, folder, length), length, name);
			if (lttctf_sys(SYS_faccessat, AT_FDCWD, path, X_OK) == 0)
				return;
		}
		folder += length;
	}
	path_copy(path, name);
}
