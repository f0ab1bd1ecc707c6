#include "tools/symbols/running.h"

#include <elf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/remote/open.h"

struct search {
	const struct module *module;
	const struct module_user *user;
	struct stat *status;
	int fd;
};

/* The loader may know a library by a link, as libz.so.1 for libz.so.1.2.13. */
static void look_at_mapping(const struct remote_mapping *mapping, void *context)
{
	struct search *search = context;
	const struct module *module = search->module;

	if (search->fd < 0 && mapping->inode &&
	    mapping->start < search->user->start + module->size &&
	    search->user->start < mapping->start + mapping->size &&
	    (module->build_id[0] ||
	     strncmp(basename(mapping->path), module->name, strlen(module->name)) == 0))
		search->fd = remote_open_mapped(search->user->pid, 0, mapping, search->status);
}

int running_open_module(const struct module *module, const struct module_user *user,
			struct stat *status)
{
	struct search search = { module, user, status, -1 };

	remote_visit_code(user->pid, look_at_mapping, &search);
	return search.fd;
}

int running_open_debug_file(const struct module *module, const struct module_user *user,
			    struct stat *status)
{
	const char *id = module->build_id;
	int root = strlen(id) > 2 ? remote_open_root(user->pid) : -1;
	char *path;
	int fd;

	if (root < 0)
		return -1;
	path = xformat(SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2);
	fd = remote_open_in(root, path, status);
	close(root);
	free(path);
	return fd;
}

int running_open_vdso(void)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	/* Its section headers come last. A short copy is refused later, as truncated. */
	if (fd >= 0)
		write_all(fd, header,
			  header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
	return fd;
}
