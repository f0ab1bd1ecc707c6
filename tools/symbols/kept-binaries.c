#include "tools/symbols/kept-binaries.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "tools/common/io.h"
#include "tools/symbols/binary.h"

/* A file with no build id is trusted only if it is no newer than the run. */
static char *keep_file(const struct module *module, Elf *elf, const char *suffix)
{
	struct timespec loaded = { .tv_sec = module->first_loaded / CTF_NS_PER_SECOND };
	char *path = binary_kept_path(module, suffix);
	char *directory = must_have(strndup(path, basename(path) - path));
	char *message = NULL;
	size_t size = 0;
	const char *bytes = dw.elf_rawfile(elf, &size);
	int error = bytes ? 0 : EIO;

	if (!error && mkdir(directory, 0700) < 0 && errno != EEXIST)
		error = errno;
	error = error ?: -replace_file(AT_FDCWD, path, bytes, size);
	if (!error && utimensat(AT_FDCWD, path, (struct timespec[]){ loaded, loaded }, 0) < 0)
		error = errno;
	if (error)
		message = xformat("cannot copy %s to %s: %s; the trace itself is unharmed",
				  module->path, directory, strerror(error));
	free(directory);
	free(path);
	return message;
}

char *symbols_keep_binaries(struct symbols *symbols)
{
	char *error = NULL;

	for (size_t i = 0; !error && i < symbols->modules.count; i++) {
		struct module *module = symbols->modules.values[i];
		struct binary *binary = module->path[0] == '/' ? binary_of(module) : NULL;

		if (binary)
			error = keep_file(module, binary->files[0], "");
		if (!error && binary && binary->debug_path && binary->file_count > 1)
			error = keep_file(module, binary->files[binary->file_count - 1], ".debug");
	}
	return error;
}
