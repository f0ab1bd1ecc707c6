#include "tools/ctl/list/tracepoints.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/sys.h"

#define EVENTS_SECTION "lttctf_events"
#define SOURCES_SECTION ".lttctf_sources"

/* Sorted strings of the form "@LINE NAME FILE". */
struct sources {
	const char **items;
	size_t count;
	size_t capacity;
};

/* The content of the next section of that name, or NULL. */
static const Elf_Data *next_section(Elf *elf, Elf_Scn **section, const char *wanted)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names) < 0)
		return NULL;
	while ((*section = elf_nextscn(elf, *section)) && gelf_getshdr(*section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);
		const Elf_Data *data =
			name && strcmp(name, wanted) == 0 ? elf_getdata(*section, NULL) : NULL;

		if (data && data->d_buf)
			return data;
	}
	return NULL;
}

static int compare_texts(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static struct sources read_sources(Elf *elf, struct arena *arena)
{
	struct sources sources = { 0 };
	const Elf_Data *data;

	for (Elf_Scn *section = NULL; (data = next_section(elf, &section, SOURCES_SECTION));) {
		for (size_t at = 0, length; at < data->d_size; at += length + 1) {
			const char *text = (const char *)data->d_buf + at;

			length = strnlen(text, data->d_size - at);
			sources.items = xgrow(sources.items, &sources.capacity, sources.count + 1,
					      sizeof(*sources.items));
			sources.items[sources.count++] = arena_text(arena, text, length);
		}
	}
	if (sources.count)
		qsort(sources.items, sources.count, sizeof(*sources.items), compare_texts);
	return sources;
}

static size_t lower_bound(const struct sources *sources, const char *text)
{
	size_t low = 0;

	for (size_t high = sources->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(sources->items[middle], text) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void tracepoints_add(struct tracepoints *tracepoints, struct tracepoint tracepoint)
{
	tracepoints->items = xgrow(tracepoints->items, &tracepoints->capacity,
				   tracepoints->count + 1, sizeof(tracepoint));
	tracepoints->items[tracepoints->count++] = tracepoint;
}

/* Several files may have the same event at the same line, and then share its descriptor. */
static void add_at_each_source(struct tracepoints *tracepoints, const struct sources *sources,
			       const struct lttctf_descriptor *descriptor, uint32_t line)
{
	char *key = xformat("@%u %s ", line, lttctf_descriptor_name(descriptor));
	size_t length = strlen(key);
	size_t before = tracepoints->count;

	for (size_t i = lower_bound(sources, key);
	     i < sources->count && strncmp(sources->items[i], key, length) == 0; i++)
		tracepoints_add(tracepoints,
				(struct tracepoint){ descriptor, sources->items[i] + length,
						     .line = line });
	if (tracepoints->count == before)
		tracepoints_add(tracepoints, (struct tracepoint){ descriptor, .line = line });
	free(key);
}

static void read_events(struct tracepoints *tracepoints, const struct sources *sources,
			const char *bytes, size_t size)
{
	struct lttctf_descriptor head;
	uint32_t line;

	for (size_t at = 0; at + sizeof(head) <= size;
	     at = lttctf_round_up(at + head.size + sizeof(line), LTTCTF_DESCRIPTOR_ALIGNMENT)) {
		const struct lttctf_descriptor *descriptor;
		struct lttctf_event_layout layout;

		memcpy(&head, bytes + at, sizeof(head));
		if (head.size < sizeof(head) || head.size + sizeof(line) > size - at) {
			tracepoints->unreadable++;
			return;
		}
		descriptor = arena_copy(&tracepoints->arena, bytes + at, head.size);
		memcpy(&line, bytes + at + head.size, sizeof(line));
		if (!lttctf_descriptor_parse(descriptor, head.size, &layout) ||
		    head.level > LTTCTF_LEVEL_DEBUG)
			tracepoints->unreadable++;
		else if (head.role != LTTCTF_ROLE_QUERY)
			add_at_each_source(tracepoints, sources, descriptor, line);
	}
}

static int compare_tracepoints(const void *left, const void *right)
{
	const struct tracepoint *one = left;
	const struct tracepoint *other = right;
	int order = strcmp(lttctf_descriptor_name(one->descriptor),
			   lttctf_descriptor_name(other->descriptor));

	order = order ?: one->descriptor->size - other->descriptor->size;
	order = order ?: memcmp(one->descriptor, other->descriptor, one->descriptor->size);
	order = order ?: strcmp(one->file ?: "", other->file ?: "");
	order = order ?: (one->address > other->address) - (one->address < other->address);
	return order ?: (one->line > other->line) - (one->line < other->line);
}

static void sort_and_deduplicate(struct tracepoints *tracepoints)
{
	struct tracepoint *items = tracepoints->items;
	size_t kept = 1;

	if (!tracepoints->count)
		return;
	qsort(items, tracepoints->count, sizeof(*items), compare_tracepoints);
	for (size_t i = 1; i < tracepoints->count; i++) {
		if (compare_tracepoints(&items[kept - 1], &items[i]))
			items[kept++] = items[i];
	}
	tracepoints->count = kept;
}

static char *read_elf(struct tracepoints *tracepoints, Elf *elf, const char *path)
{
	struct sources sources;
	const Elf_Data *data;
	size_t sections;

	if (elf_kind(elf) != ELF_K_ELF)
		return xformat(
			"%s is not an ELF file; name a program, a shared library or an object",
			path);
	if (elf_getshdrnum(elf, &sections) < 0 || !sections)
		return xformat(
			"%s is cut short or has lost its section headers, so its tracepoints "
			"cannot be found; list a copy that has them",
			path);
	sources = read_sources(elf, &tracepoints->arena);
	for (Elf_Scn *section = NULL; (data = next_section(elf, &section, EVENTS_SECTION));)
		read_events(tracepoints, &sources, data->d_buf, data->d_size);
	free(sources.items);
	return NULL;
}

char *tracepoints_add_file(struct tracepoints *tracepoints, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	char *problem;
	Elf *elf;

	if (fd < 0)
		return xformat("cannot open %s: %s; give the path of a program or a library", path,
			       strerror(errno));
	elf_version(EV_CURRENT);
	elf = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? elf_begin(fd, ELF_C_READ, NULL) :
								   NULL;
	problem = read_elf(tracepoints, elf, path);
	if (!problem)
		tracepoints_add_usdt(tracepoints, fd);
	sort_and_deduplicate(tracepoints);
	elf_end(elf);
	close(fd);
	return problem;
}

void tracepoints_free(struct tracepoints *tracepoints)
{
	free(tracepoints->items);
	arena_free(&tracepoints->arena);
}
