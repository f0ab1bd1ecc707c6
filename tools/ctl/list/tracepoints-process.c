/* Finds the tracepoints of a running process, in the files that it maps. */
#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

#include "tools/common/procfs.h"
#include "tools/ctl/list/tracepoints.h"
#include "tools/protocol/preload-list.h"
#include "tools/remote/open.h"

struct search {
	int root;
	struct tracepoints *tracepoints;
	struct process_files *files;
	char *previous; /* a file has several mappings in a row */
};

static void add_and_free(struct tracepoints *tracepoints, char *path)
{
	free(tracepoints_add_file(tracepoints, path));
	free(path);
}

static void add_file_in(struct tracepoints *tracepoints, int root, const char *path)
{
	int fd = remote_open_in(root, path, &(struct stat){ 0 });

	if (fd < 0)
		return;
	add_and_free(tracepoints, xformat("/proc/self/fd/%d", fd));
	close(fd);
}

static bool add_library(const char *path, void *context)
{
	struct search *search = context;
	struct process_files *files = search->files;

	if (strcmp(path, files->program) == 0 || strcmp(path, search->previous ?: "") == 0)
		return false;
	free(search->previous);
	search->previous = xstrdup(path);
	/* In a container it may have been loaded from a memfd. */
	if (strstr(basename(path), SHIM_NAME))
		files->has_shim = true;
	else if (fnmatch("*.so* (deleted)", basename(path), 0) == 0)
		files->replaced_libraries++;
	else if (strncmp(path, "/dev/", strlen("/dev/")) != 0)
		add_file_in(search->tracepoints, search->root, path);
	return false;
}

struct process_files tracepoints_add_process(struct tracepoints *tracepoints, int32_t pid)
{
	/* This link reaches the program even after it has been replaced. */
	char *link = xformat("/proc/%d/exe", pid);
	struct process_files files = { 0 };
	struct search search = { -1, tracepoints, &files, NULL };
	char program[PATH_MAX] = "";

	if (readlink(link, program, sizeof(program) - 1) < 0) {
		free(link);
		return files;
	}
	files.program = xstrdup(program);
	add_and_free(tracepoints, link);
	search.root = remote_open_root(pid);
	procfs_find_mapping(pid, add_library, &search);
	if (search.root >= 0)
		close(search.root);
	free(search.previous);
	return files;
}
