#include "tools/ctl/call/subject.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/remote/space.h"
#include "tools/symbols/elf-file.h"
#include "tools/symbols/symbols.h"

#define LONGEST_LIST (1 << 20)

static struct module *add(struct subject *subject, const char *path, const char *build_id,
			  uint64_t size)
{
	struct symbols *symbols = &subject->symbols;
	char *key = xformat("%s %s", build_id, path);
	struct module *module =
		dictionary_get(&symbols->modules, key, strlen(key), sizeof(*module));

	free(key);
	if (module->path)
		return module;
	path = arena_strdup(&symbols->arena, path);
	*module = (struct module){ symbols,	   path,
				   basename(path), arena_strdup(&symbols->arena, build_id),
				   size,	   .first_loaded = INT64_MAX };
	subject->modules =
		xgrow(subject->modules, &subject->capacity, subject->count + 1, sizeof(void *));
	subject->modules[subject->count++] = module;
	return module;
}

/* Returns the file's loader, for the caller to free, or NULL. */
static char *add_file(struct subject *subject, const char *path)
{
	char *whole_path = absolute_path(path);
	Elf *elf = whole_path ? elf_file_open(whole_path, &(struct stat){ 0 }, NULL) : NULL;
	Elf_Scn *section = elf ? elf_file_section(elf, ".interp") : NULL;
	const Elf_Data *data = section ? dw.elf_getdata(section, NULL) : NULL;
	char *loader = data && data->d_buf ? must_have(strndup(data->d_buf, data->d_size)) : NULL;
	char build_id[BUILD_ID_TEXT_SIZE];

	if (elf) {
		elf_file_build_id(elf, build_id);
		add(subject, whole_path, build_id, elf_file_size_in_memory(elf));
		dw.elf_end(elf);
	}
	free(whole_path);
	return loader;
}

/* Only the loader knows all the places in which it searches. This is what ldd asks it. */
static void ask_loader(char *loader, char *program, struct buffer *list)
{
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t pid;
	int error;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	error = posix_spawn(&pid, loader, &actions, NULL,
			    (char *[]){ loader, "--list", program, NULL }, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	read_all(ends[0], list, LONGEST_LIST);
	close(ends[0]);
	if (!error)
		waitpid(pid, NULL, 0);
}

void subject_add_program(struct subject *subject, const char *path)
{
	/* $ORIGIN is the directory of the file, and not of a link to it. */
	char *real_path = realpath(path, NULL);
	char *loader = real_path && !libdw_load() ? add_file(subject, real_path) : NULL;
	struct buffer list = { 0 };

	if (loader)
		ask_loader(loader, real_path, &list);
	buffer_add_byte(&list, '\0');
	/* A line is "\tNAME => PATH (ADDRESS)", or has no name. */
	for (char *rest = list.data, *line; (line = strsep(&rest, "\n"));) {
		char *arrow = strstr(line, " => ");
		char *library = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
		char *address = strrchr(library, '(');

		if (address && address > library && strchr(library, '/')) {
			address[-1] = '\0';
			free(add_file(subject, library));
		}
	}
	free(list.data);
	free(loader);
	free(real_path);
}

void subject_add_process(struct subject *subject, int32_t pid)
{
	struct remote_space *space = remote_space_new(pid);
	const struct remote_module *mapped;

	remote_space_read_maps(space);
	for (uint64_t serial = 0; (mapped = remote_module_after(space, serial));
	     serial = mapped->serial) {
		struct module *module = add(subject, mapped->path, mapped->build_id, mapped->size);
		struct module_user user = { module->users, pid, mapped->start };

		module->users = arena_copy(&subject->symbols.arena, &user, sizeof(user));
	}
	remote_space_free(space);
}

void subject_free(struct subject *subject)
{
	symbols_free(&subject->symbols);
	free(subject->modules);
}
