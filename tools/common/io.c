#include "tools/common/io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/common/alloc.h"

int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		long written =
			TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));

		if (written <= 0)
			return written < 0 ? -errno : -EIO;
		done += written;
	}
	return 0;
}

int write_all_at(int fd, const void *data, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		long written = TEMP_FAILURE_RETRY(
			pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done)));

		if (written <= 0)
			return written < 0 ? -errno : -EIO;
		done += written;
	}
	return 0;
}

int read_all(int fd, struct buffer *out, size_t max_size)
{
	const size_t block = 16 << 10;
	long got;

	while ((got = TEMP_FAILURE_RETRY(read(fd, buffer_reserve(out, block), block))) > 0) {
		out->size += got;
		if (out->size > max_size)
			return -EFBIG;
	}
	return got < 0 ? -errno : 0;
}

int replace_file(int directory, const char *name, const void *data, size_t size)
{
	const char *slash = strrchr(name, '/');
	int folder_length = slash ? (int)(slash + 1 - name) : 0;
	/* A dot file, since trace readers treat any other as a stream. */
	char *temporary = xformat("%.*s.%s.new", folder_length, name, name + folder_length);
	int fd = openat(directory, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
			S_IRUSR | S_IWUSR);
	int result = fd < 0 ? -errno : write_all_at(fd, data, size, 0);

	if (fd >= 0 && close(fd) < 0 && result == 0)
		result = -errno;
	if (result == 0 && renameat(directory, temporary, directory, name) < 0)
		result = -errno;
	if (result < 0)
		unlinkat(directory, temporary, 0);
	free(temporary);
	return result;
}

int append_to_file(int directory, const char *name, const void *data, size_t size)
{
	int fd = openat(directory, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
			S_IRUSR | S_IWUSR);
	off_t length = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
	int result = length < 0 ? -errno : write_all_at(fd, data, size, length);

	if (result < 0 && length >= 0 &&
	    (length ? ftruncate(fd, length) : unlinkat(directory, name, 0)) < 0)
		result = -errno;
	if (fd >= 0)
		close(fd);
	return result;
}

char *unused_file_name(int directory, const char *name)
{
	char *unused = xstrdup(name);

	for (int number = 2; faccessat(directory, unused, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
	     number++) {
		free(unused);
		unused = xformat("%s.%d", name, number);
	}
	return unused;
}

char *absolute_path(const char *path)
{
	char *directory = path[0] == '/' ? NULL : getcwd(NULL, 0);
	char *absolute;

	if (!directory)
		return xstrdup(path);
	if (strcmp(path, ".") == 0)
		return directory;
	absolute = xformat("%s/%s", directory[1] ? directory : "", path);
	free(directory);
	return absolute;
}

void close_fds(unsigned int first, unsigned int last)
{
	DIR *list;

	if (syscall(SYS_close_range, first, last, 0) == 0 || !(list = opendir("/proc/self/fd")))
		return;
	for (const struct dirent *entry; (entry = readdir(list));) {
		unsigned long fd = strtoul(entry->d_name, NULL, 10);

		if (entry->d_name[0] != '.' && fd >= first && fd <= last && (int)fd != dirfd(list))
			close((int)fd);
	}
	closedir(list);
}
