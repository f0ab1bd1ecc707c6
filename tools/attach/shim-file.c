#include "tools/attach/shim-file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "tools/attach/tasks.h"

#define MAX_IMAGE_SIZE (64 << 20)

static int read_image(struct shim_file *file, int fd)
{
	Elf64_Phdr segment;
	Elf64_Ehdr header;
	size_t size = 0;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		return -ENOEXEC;
	for (size_t i = 0; i < header.e_phnum; i++) {
		if (pread(fd, &segment, sizeof(segment),
			  (off_t)(header.e_phoff + i * sizeof(segment))) != sizeof(segment))
			return -ENOEXEC;
		if (segment.p_type != PT_LOAD || segment.p_offset + segment.p_filesz < size)
			continue;
		size = segment.p_offset + segment.p_filesz;
		file->names_size = file->names_size ?: size;
	}
	if (size < sizeof(header) || size > MAX_IMAGE_SIZE ||
	    pread(fd, buffer_reserve(&file->image, size), size, 0) != (ssize_t)size)
		return -ENOEXEC;
	file->image.size = size;
	/* The sections are not in the image. */
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	memcpy(file->image.data, &header, sizeof(header));
	return 0;
}

int shim_file_open(struct shim_file *file, const char *path)
{
	int result;
	int fd;

	*file = (struct shim_file){ .path = realpath(path, NULL) };
	fd = file->path ? open(file->path, O_RDONLY | O_CLOEXEC) : -1;
	result = fd < 0 ? -errno : read_image(file, fd);
	if (fd >= 0)
		close(fd);
	if (result < 0)
		shim_file_close(file);
	return result;
}

void shim_file_close(struct shim_file *file)
{
	free(file->path);
	free(file->image.data);
	*file = (struct shim_file){ 0 };
}

unsigned int shim_file_glibc_minor(const struct shim_file *file)
{
	static const char prefix[] = "GLIBC_2.";
	const char *end = file->image.data + file->names_size;
	const char *at = file->image.data;
	unsigned long latest = 0;

	while ((at = memmem(at, (size_t)(end - at), prefix, strlen(prefix)))) {
		unsigned long minor = strtoul(at += strlen(prefix), NULL, 10);

		latest = minor > latest ? minor : latest;
	}
	return (unsigned int)latest;
}

static bool allows(const char *path, uint32_t uid, mode_t for_owner, mode_t for_others)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       (status.st_mode & (status.st_uid == uid ? for_owner : for_others));
}

static bool is_readable_by(const char *file, uint32_t uid)
{
	bool is_readable = allows(file, uid, S_IRUSR, S_IROTH);
	char *path = xstrdup(file);

	for (char *slash; is_readable && (slash = strrchr(path, '/')) && slash > path;) {
		*slash = '\0';
		is_readable = allows(path, uid, S_IXUSR, S_IXOTH);
	}
	free(path);
	return is_readable;
}

bool shim_path_is_shared(const char *own, int32_t tid)
{
	char *path = xformat("/proc/%d/root%s", tid, own);
	struct stat ours, theirs;
	struct statvfs mount;
	bool is_shared = stat(own, &ours) == 0 && stat(path, &theirs) == 0 &&
			 ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino &&
			 statvfs(path, &mount) == 0 && !(mount.f_flag & ST_NOEXEC);

	free(path);
	return is_shared;
}

bool shim_file_is_visible(const struct shim_file *file, int32_t tid, uint32_t uid)
{
	return shim_path_is_shared(file->path, tid) && is_readable_by(file->path, uid);
}

const char *shim_file_memfd_obstacle(const struct shim_file *file, int32_t tid)
{
	char *path = xformat("/proc/%d/root/proc/thread-self", tid);
	char limits[TASK_TEXT_SIZE];
	struct stat status;
	bool has_proc = lstat(path, &status) == 0;

	free(path);
	if (!has_proc)
		return "it has no /proc";
	task_read_file(tid, "limits", limits);
	/* Writing the copy would bring SIGXFSZ. */
	if (!strstr(limits, "Max file size             unlimited") &&
	    task_field(limits, "Max file size", 10) < file->image.size)
		return "its limit on the size of files is too low";
	return NULL;
}
