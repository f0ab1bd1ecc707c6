#include "tools/repair/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"

#define DRAFT ".draft"
#define PORTION (64 << 10)

/* A trace's directory, and its REMOVED_FOLDER, where the draft is too. */
struct folders {
	int trace;
	int removed;
};

static int check(int result)
{
	return result < 0 ? -errno : result;
}

/* A link could lead to what is no part of the trace. */
static int open_within(int directory, const char *name, int flags)
{
	return check(openat(directory, name, flags | O_NOFOLLOW | O_CLOEXEC));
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
	char *place = unused_file_name(removed, wanted);
	int result = check(renameat(folder, file, removed, place));

	free(wanted);
	free(place);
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
	char portion[PORTION];

	while (start < end) {
		long got = TEMP_FAILURE_RETRY(pread(from, portion,
						    end - start < PORTION ? end - start : PORTION,
						    (off_t)start));
		int result = got > 0 ? write_all_at(to, portion, got, offset) :
			     got     ? -errno :
				       -ENODATA;

		if (result < 0)
			return result;
		start += got;
		offset += got;
	}
	return 0;
}

static int open_draft(int removed)
{
	unlinkat(removed, DRAFT, 0);
	return check(
		openat(removed, DRAFT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

static int close_draft(int draft, int result)
{
	result = result ?: check(fsync(draft));
	close(draft);
	return result;
}

static int keep_original(int removed, const char *name, int file, const struct edit *edit)
{
	int draft = open_draft(removed);

	if (draft < 0)
		return draft;
	return close_draft(draft, copy_range(file, edit->start, edit->end, draft, 0)) ?:
		       move_aside(removed, DRAFT, removed, name, edit->start);
}

static int write_edited(int file, uint64_t size, const struct edit *edits, size_t count, int draft)
{
	uint64_t removed = 0;
	uint64_t done = 0;

	for (const struct edit *edit = edits; edit < edits + count; edit++) {
		int result = copy_range(file, done, edit->start, draft, done - removed);
		uint64_t rest = edit->start + edit->head.size;

		result = result ?:
				  write_all_at(draft, edit->head.data, edit->head.size,
					       edit->start - removed);
		result = result ?: copy_range(file, rest, rest + edit->kept, draft, rest - removed);
		if (result < 0)
			return result;
		removed += edit_shortens_by(edit);
		done = edit->end;
	}
	return copy_range(file, done, size, draft, done - removed);
}

static int rewrite(struct folders folders, const char *name, int file, const struct stat *status,
		   const struct edit *edits, size_t count)
{
	int draft = open_draft(folders.removed);
	int result;

	if (draft < 0)
		return draft;
	result = write_edited(file, status->st_size, edits, count, draft);
	/* Only root can give a file away, and only root has to. */
	if (result == 0 && geteuid() == 0)
		result = check(fchown(draft, status->st_uid, status->st_gid));
	result = result ?: check(fchmod(draft, status->st_mode & ACCESSPERMS));
	return close_draft(draft, result) ?:
		       check(renameat(folders.removed, DRAFT, folders.trace, name));
}

/* The usual damage is at the end, and the disk may have no room for a copy of the whole. */
static int trim(int file, const struct edit *edit)
{
	return write_all_at(file, edit->head.data, edit->head.size, edit->start) ?:
		       check(ftruncate(file, (off_t)(edit->start + edit->head.size + edit->kept)));
}

static int edit_open_file(struct folders folders, const char *name, int file,
			  const struct edit *edits, size_t count)
{
	struct stat status;
	int result = check(fstat(file, &status));
	bool is_at_end = result == 0 && count == 1 && edits->end == (uint64_t)status.st_size;

	if (is_at_end && !edits->start && !edits->head.size)
		return move_aside(folders.trace, name, folders.removed, name, 0);
	for (size_t i = 0; i < count && result == 0; i++)
		result = keep_original(folders.removed, name, file, &edits[i]);
	if (result < 0)
		return result;
	return is_at_end && status.st_nlink == 1 && (edits->start || edits->kept) ?
		       trim(file, edits) :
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
		unlinkat(removed, DRAFT, 0);
		close(removed);
	}
	close(file);
	return result;
}
