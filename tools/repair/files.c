#include "tools/repair/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"

#define DRAFT REMOVED_FOLDER "/.draft"
#define PORTION (64 << 10)

static int check(int result)
{
	return result < 0 ? -errno : result;
}

static char *choose_place(int directory, const char *name, uint64_t offset)
{
	char *path = xformat(REMOVED_FOLDER "/%s.at-%" PRIu64, basename(name), offset);

	for (int number = 2; faccessat(directory, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0; number++) {
		free(path);
		path = xformat(REMOVED_FOLDER "/%s.at-%" PRIu64 ".%d", basename(name), offset,
			       number);
	}
	return path;
}

static int move_aside(int directory, const char *from, const char *name, uint64_t offset)
{
	char *path = choose_place(directory, name, offset);
	int result = check(renameat(directory, from, directory, path));

	free(path);
	return result;
}

static int make_folder(int directory)
{
	return mkdirat(directory, REMOVED_FOLDER, S_IRWXU) < 0 && errno != EEXIST ? -errno : 0;
}

int files_set_aside(int directory, const char *name)
{
	return make_folder(directory) ?: move_aside(directory, name, name, 0);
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

static int open_draft(int directory)
{
	unlinkat(directory, DRAFT, 0);
	return check(openat(directory, DRAFT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			    S_IRUSR | S_IWUSR));
}

static int close_draft(int draft, int result)
{
	result = result ?: check(fsync(draft));
	close(draft);
	return result;
}

static int keep_original(int directory, const char *name, int file, const struct edit *edit)
{
	int draft = open_draft(directory);

	if (draft < 0)
		return draft;
	return close_draft(draft, copy_range(file, edit->start, edit->end, draft, 0)) ?:
		       move_aside(directory, DRAFT, name, edit->start);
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

static int rewrite(int directory, const char *name, int file, const struct stat *status,
		   const struct edit *edits, size_t count)
{
	int draft = open_draft(directory);
	int result;

	if (draft < 0)
		return draft;
	result = write_edited(file, status->st_size, edits, count, draft);
	/* Only root can give a file away, and only root has to. */
	if (result == 0 && geteuid() == 0)
		result = check(fchown(draft, status->st_uid, status->st_gid));
	result = result ?: check(fchmod(draft, status->st_mode & ACCESSPERMS));
	return close_draft(draft, result) ?: check(renameat(directory, DRAFT, directory, name));
}

/* The usual damage is at the end, and the disk may have no room for a copy of the whole. */
static int trim(int file, const struct edit *edit)
{
	return write_all_at(file, edit->head.data, edit->head.size, edit->start) ?:
		       check(ftruncate(file, (off_t)(edit->start + edit->head.size + edit->kept)));
}

static int edit_open_file(int directory, const char *name, int file, const struct edit *edits,
			  size_t count)
{
	struct stat status;
	int result = check(fstat(file, &status)) ?: make_folder(directory);
	bool is_at_end = result == 0 && count == 1 && edits->end == (uint64_t)status.st_size;

	if (is_at_end && !edits->start && !edits->head.size)
		return files_set_aside(directory, name);
	for (size_t i = 0; i < count && result == 0; i++)
		result = keep_original(directory, name, file, &edits[i]);
	if (result < 0)
		return result;
	return is_at_end && status.st_nlink == 1 && (edits->start || edits->kept) ?
		       trim(file, edits) :
		       rewrite(directory, name, file, &status, edits, count);
}

int files_edit(int directory, const char *name, const struct edit *edits, size_t count)
{
	/* A link could lead to a file that is no part of the trace. */
	int file = check(openat(directory, name, O_RDWR | O_NOFOLLOW | O_CLOEXEC));
	int result;

	if (file < 0)
		return file;
	result = edit_open_file(directory, name, file, edits, count);
	close(file);
	unlinkat(directory, DRAFT, 0);
	return result;
}
