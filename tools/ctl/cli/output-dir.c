#include "tools/ctl/cli/output-dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/common/quote.h"
#include "tools/ctf/model/fact-line.h"

#define MAX_PROGRAM_NAME_LENGTH 64
#define MAX_OPEN_DIRECTORIES 16

/* A trace can hold secrets, so the directory is private. Its parents get the usual mode. */
static int make_with_parents(struct output_dir *output)
{
	char *path = output->path;
	size_t length = 0;
	int error = 0;

	while (path[length] && (!error || error == EEXIST)) {
		size_t end = length + strspn(path + length, "/");
		char separator;

		end += strcspn(path + end, "/");
		length = end + strspn(path + end, "/");
		separator = path[end];
		path[end] = '\0';
		error = mkdir(path, separator && path[length] ? ACCESSPERMS : S_IRWXU) ? errno : 0;
		path[end] = separator;
		if (!error && !output->first_created_length)
			output->first_created_length = end;
	}
	return error;
}

/* A shell's `rm -r *` leaves the facts of the traces that it removes. */
static int check_empty(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	int error = 0;

	if (!directory)
		return errno;
	while (!error && (entry = readdir(directory))) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
		    strcmp(entry->d_name, CTF_FACTS_NAME) != 0)
			error = ENOTEMPTY;
	}
	closedir(directory);
	return error;
}

/* It tries to write, since access() says yes to root where the file system will say no. */
static int check_writable(const char *path)
{
	char *probe = xformat("%s/.probe-XXXXXX", path);
	int error = mkdtemp(probe) ? 0 : errno;

	if (!error)
		rmdir(probe);
	free(probe);
	return error;
}

static int make_default(struct output_dir *output, const char *program)
{
	char *name = quote_for_file_name(basename(program));
	time_t now = time(NULL);
	struct tm local;
	char stamp[32];
	int error = EEXIST;

	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	for (int number = 1; error == EEXIST; number++) {
		free(output->path);
		output->path = number == 1 ? xformat("lttctf-%.*s-%s", MAX_PROGRAM_NAME_LENGTH,
						     name, stamp) :
					     xformat("lttctf-%.*s-%s.%d", MAX_PROGRAM_NAME_LENGTH,
						     name, stamp, number);
		error = make_with_parents(output);
	}
	free(name);
	return error;
}

static bool prepare(struct output_dir *output, const char *chosen, const char *program,
		    bool must_be_empty)
{
	int error;

	*output = (struct output_dir){ .path = chosen ? xstrdup(chosen) : NULL };
	if (chosen && !*chosen) {
		say("the output directory's name is empty; give one after -o");
		return false;
	}
	error = chosen ? make_with_parents(output) : make_default(output, program);
	if (error == EEXIST)
		error = must_be_empty ? check_empty(output->path) : 0;
	if (!error)
		error = check_writable(output->path);
	if (!error && must_be_empty) {
		char *old_facts = xformat("%s/" CTF_FACTS_NAME, output->path);

		unlink(old_facts);
		free(old_facts);
	}
	if (!error)
		return true;
	if (error == ENOTEMPTY)
		say("%s is not empty, and a trace is never overwritten; remove it, or choose "
		    "another directory with -o",
		    output->path);
	else
		say("cannot write a trace to %s: %s; choose another directory with -o",
		    output->path, strerror(error));
	output_dir_undo(output);
	return false;
}

bool output_dir_prepare(struct output_dir *output, const char *chosen, const char *program)
{
	return prepare(output, chosen, program, true);
}

bool output_dir_prepare_shared(struct output_dir *output, const char *chosen, const char *program)
{
	return prepare(output, chosen, program, false);
}

char *output_dir_first_free(const char *wanted)
{
	char *path = xstrdup(wanted);
	int length = (int)strlen(wanted);

	while (length > 1 && wanted[length - 1] == '/')
		length--;
	for (unsigned int number = 2; check_empty(path) == ENOTEMPTY; number++) {
		free(path);
		path = xformat("%.*s.%u", length, wanted, number);
	}
	return path;
}

void output_dir_undo(const struct output_dir *output)
{
	char *path = xstrdup(output->path ?: "");

	while (output->first_created_length && strlen(path) >= output->first_created_length) {
		char *slash = strrchr(path, '/');

		rmdir(path);
		*(slash ? slash : path) = '\0';
	}
	free(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind;
	if (place->level)
		remove(path);
	return 0;
}

void remove_directory_contents(const char *path)
{
	char *inside = xformat("%s/.", path);

	nftw(inside, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
	free(inside);
}
