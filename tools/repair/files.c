#include "tools/repair/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"

#define TEMP_NAME ".draft"
#define BLOCK_BYTES (64 << 10)

/* A trace's directory, and its REMOVED_FOLDER, which also holds the temporary file. */
struct folders {
	int trace;
	int removed;
};

static int or_errno(int result)
{
	return result < 0 ? -errno : result;
}

/* A symbolic link could lead out of the trace. */
static int open_within(int directory, const char *name, int flags)
{
	return or_errno(openat(directory, name, flags | O_NOFOLLOW | O_CLOEXEC));
}

static int open_removed(int directory)
{
	if (mkdirat(directory, REMOVED_FOLDER, S_IRWXU) < 0 && errno != EEXIST)
		return -errno;
	return open_within(directory, REMOVED_FOLDER, O_DIRECTORY);
}

/* `file` in `folder` holds what was at this offset of `name`. */
static int move_aside(int folder, const char *file, int removed, const char *name, uint64_t offset)
{
	char *wanted = xformat("%s.at-%" PRIu64, name, offset);
	char *new_name = unused_file_name(removed, wanted);
	int result = or_errno(renameat(folder, file, removed, new_name));

	free(wanted);
	free(new_name);
	return result;
}

static int set_aside_from(int directory, int folder, const char *name)
{
	int removed = open_removed(directory);
	int result;

	if (removed < 0)
		return removed;
	result = move_aside(folder, name, removed, name, 0);
	close(removed);
	return result;
}

int files_set_aside(int directory, const char *name)
{
	return set_aside_from(directory, directory, name);
}

int files_set_index_aside(int directory, const char *stream_name)
{
	char *path = xformat("index/%s.idx", stream_name);
	bool exists = faccessat(directory, path, F_OK, 0) == 0;
	int folder = exists ? open_within(directory, "index", O_DIRECTORY) : -1;
	int result = exists ? folder : 0;

	if (folder >= 0) {
		result = set_aside_from(directory, folder, basename(path));
		close(folder);
	}
	free(path);
	return result;
}

static int copy_range(int from, uint64_t start, uint64_t end, int to, uint64_t offset)
{
	char block[BLOCK_BYTES];

	while (start < end) {
		long got = TEMP_FAILURE_RETRY(
			pread(from, block, end - start < BLOCK_BYTES ? end - start : BLOCK_BYTES,
			      (off_t)start));
		int result = got > 0 ? write_all_at(to, block, got, offset) :
			     got     ? -errno :
				       -ENODATA;

		if (result < 0)
			return result;
		start += got;
		offset += got;
	}
	return 0;
}

static int open_temp(int removed)
{
	unlinkat(removed, TEMP_NAME, 0);
	return or_errno(openat(removed, TEMP_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			       S_IRUSR | S_IWUSR));
}

static int close_temp(int temp, int result)
{
	result = result ?: or_errno(fsync(temp));
	close(temp);
	return result;
}

static int save_original(int removed, const char *name, int file, const struct edit *edit)
{
	int temp = open_temp(removed);

	if (temp < 0)
		return temp;
	return close_temp(temp, copy_range(file, edit->start, edit->end, temp, 0)) ?:
		       move_aside(removed, TEMP_NAME, removed, name, edit->start);
}

static int write_edited(int file, uint64_t size, const struct edit *edits, size_t count, int temp)
{
	uint64_t removed = 0;
	uint64_t done = 0;

	for (const struct edit *edit = edits; edit < edits + count; edit++) {
		int result = copy_range(file, done, edit->start, temp, done - removed);
		uint64_t rest = edit->start + edit->head.size;

		result = result ?:
				  write_all_at(temp, edit->head.data, edit->head.size,
					       edit->start - removed);
		result = result ?: copy_range(file, rest, rest + edit->kept, temp, rest - removed);
		if (result < 0)
			return result;
		removed += edit_shortens_by(edit);
		done = edit->end;
	}
	return copy_range(file, done, size, temp, done - removed);
}

static int rewrite(struct folders folders, const char *name, int file, const struct stat *status,
		   const struct edit *edits, size_t count)
{
	int temp = open_temp(folders.removed);
	int result;

	if (temp < 0)
		return temp;
	result = write_edited(file, status->st_size, edits, count, temp);
	/* Only root can give a file away, and only root has to. */
	if (result == 0 && geteuid() == 0)
		result = or_errno(fchown(temp, status->st_uid, status->st_gid));
	result = result ?: or_errno(fchmod(temp, status->st_mode & ACCESSPERMS));
	return close_temp(temp, result) ?:
		       or_errno(renameat(folders.removed, TEMP_NAME, folders.trace, name));
}

/* The usual damage is at the end, and the disk may have no room for a copy of the whole. */
static int truncate_in_place(int file, const struct edit *edit)
{
	return write_all_at(file, edit->head.data, edit->head.size, edit->start) ?:
		       or_errno(ftruncate(file,
					  (off_t)(edit->start + edit->head.size + edit->kept)));
}

static int edit_open_file(struct folders folders, const char *name, int file,
			  const struct edit *edits, size_t count)
{
	struct stat status;
	int result = or_errno(fstat(file, &status));
	bool is_at_end = result == 0 && count == 1 && edits->end == (uint64_t)status.st_size;

	if (is_at_end && !edits->start && !edits->head.size)
		return move_aside(folders.trace, name, folders.removed, name, 0);
	for (size_t i = 0; i < count && result == 0; i++)
		result = save_original(folders.removed, name, file, &edits[i]);
	if (result < 0)
		return result;
	return is_at_end && status.st_nlink == 1 && (edits->start || edits->kept) ?
		       truncate_in_place(file, edits) :
		       rewrite(folders, name, file, &status, edits, count);
}

int files_edit(int directory, const char *name, const struct edit *edits, size_t count)
{
	int file = open_within(directory, name, O_RDWR);
	int removed;
	int result;

	if (file < 0)
		return file;
	result = removed = open_removed(directory);
	if (removed >= 0) {
		result = edit_open_file((struct folders){ directory, removed }, name, file, edits,
					count);
		unlinkat(removed, TEMP_NAME, 0);
		close(removed);
	}
	close(file);
	return result;
}
