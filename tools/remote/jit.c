#include "tools/remote/jit.h"

#include <time.h>
#include <unistd.h>

#include "tools/common/arena.h"
#include "tools/common/buffer.h"
#include "tools/common/map.h"
#include "tools/common/task.h"
#include "tools/remote/open.h"

#define MAX_MAP_SIZE (256 << 20)
#define MAX_SYMBOL_SIZE (1 << 20)
#define MAX_LINKS (1 << 22)
#define MAX_UNNAMED (1 << 18)
#define BLOCK_BITS 10
#define CHUNK_SIZE 65536
#define READ_INTERVAL_NS 1000000
#define OPEN_INTERVAL_NS 100000000
/* File times lag the clock by a tick, and /proc rounds a process's start down. */
#define CLOCK_SLACK_NS 20000000
#define NS_PER_SECOND INT64_C(1000000000)

struct symbol {
	struct remote_symbol public;
	uint64_t number;
	uint64_t noted_in; /* the last round in which a frame was in it */
	struct symbol *next_pending;
};

/* The symbols that touch one block of addresses. The latest comes first, and hides the others. */
struct link {
	struct symbol *symbol;
	struct link *earlier;
};

struct remote_jit {
	int32_t pid;
	bool was_examined;
	/* These are kept, since a runtime may write its map just before it exits. */
	int root;
	int32_t inner_pid;
	uid_t user;
	int64_t started; /* by CLOCK_REALTIME */

	int fd;
	off_t offset;
	int64_t next_look;
	bool has_looked_last;
	struct map blocks;
	uint64_t symbol_count;
	uint64_t link_count;
	struct arena arena;
	struct map unnamed; /* the addresses of frames that had no symbol */
	struct symbol *pending;
	uint64_t round;
};

struct remote_jit *remote_jit_new(int32_t pid)
{
	struct remote_jit *jit = xcalloc(1, sizeof(*jit));

	*jit = (struct remote_jit){ .pid = pid, .root = -1, .fd = -1, .round = 1 };
	return jit;
}

void remote_jit_free(struct remote_jit *jit)
{
	if (jit->root >= 0)
		close(jit->root);
	if (jit->fd >= 0)
		close(jit->fd);
	map_free(&jit->blocks);
	map_free(&jit->unnamed);
	arena_free(&jit->arena);
	free(jit);
}

static int64_t now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* Anyone may write in /tmp, and an earlier process with this pid may have left its map there. */
static void open_map(struct remote_jit *jit)
{
	struct stat status;
	char path[48];

	if (!jit->was_examined) {
		struct task task;
		bool exists = task_read(jit->pid, &task);

		jit->was_examined = true;
		jit->root = remote_open_root(jit->pid);
		jit->inner_pid = task.own_tid;
		jit->user = exists ? task.file_uid : (uid_t)-1;
		jit->started = now(CLOCK_REALTIME) - (exists ? (int64_t)task_age_ns(&task) : 0);
	}
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", jit->inner_pid);
	jit->fd = jit->root < 0 ? -1 : remote_open_in(jit->root, path, &status);
	if (jit->fd >= 0 &&
	    (status.st_uid != jit->user ||
	     status.st_mtim.tv_sec < (jit->started - CLOCK_SLACK_NS) / NS_PER_SECOND)) {
		close(jit->fd);
		jit->fd = -1;
	}
}

/* A line is "START SIZE NAME", with numbers in hexadecimal. */
static void add_symbol(struct remote_jit *jit, const char *line)
{
	char *size_text, *name;
	uint64_t start = strtoull(line, &size_text, 16);
	uint64_t size = strtoull(size_text, &name, 16);
	struct symbol *symbol;

	if (!size || size > MAX_SYMBOL_SIZE || start + size < start || name[0] != ' ' || !name[1] ||
	    jit->link_count > MAX_LINKS)
		return;
	symbol = arena_alloc(&jit->arena, sizeof(*symbol));
	symbol->public =
		(struct remote_symbol){ start, size,
					arena_text(&jit->arena, name + 1,
						   strnlen(name + 1, REMOTE_MAX_SYMBOL_NAME)) };
	symbol->number = ++jit->symbol_count;
	for (uint64_t block = start >> BLOCK_BITS; block <= (start + size - 1) >> BLOCK_BITS;
	     block++) {
		struct link **first = map_get(&jit->blocks, block);

		*first = arena_copy(&jit->arena, &(struct link){ symbol, *first }, sizeof(**first));
		jit->link_count++;
	}
}

static void read_new_lines(struct remote_jit *jit)
{
	static char chunk[CHUNK_SIZE];
	ssize_t size;

	while (jit->offset < MAX_MAP_SIZE &&
	       (size = pread(jit->fd, chunk, sizeof(chunk), jit->offset)) > 0) {
		char *line = chunk;

		for (char *end; (end = memchr(line, '\n', (size_t)(chunk + size - line)));
		     line = end + 1) {
			*end = '\0';
			add_symbol(jit, line);
		}
		/* Half a line waits for its end, unless it fills the chunk. */
		jit->offset += line == chunk && size == CHUNK_SIZE ? size : line - chunk;
		if (size < CHUNK_SIZE)
			break;
	}
}

static struct symbol *note(struct remote_jit *jit, uint64_t address)
{
	struct link **first = map_find(&jit->blocks, address >> BLOCK_BITS);

	for (const struct link *link = first ? *first : NULL; link; link = link->earlier) {
		struct symbol *symbol = link->symbol;

		if (address - symbol->public.start >= symbol->public.size)
			continue;
		if (symbol->noted_in != jit->round) {
			symbol->noted_in = jit->round;
			symbol->next_pending = jit->pending;
			jit->pending = symbol;
		}
		return symbol;
	}
	return NULL;
}

static void look(struct remote_jit *jit)
{
	uint64_t symbol_count = jit->symbol_count;
	struct map still_unnamed = { 0 };
	void *value;

	if (jit->fd < 0)
		open_map(jit);
	if (jit->fd >= 0)
		read_new_lines(jit);
	jit->next_look = now(CLOCK_MONOTONIC) + (jit->fd < 0 ? OPEN_INTERVAL_NS : READ_INTERVAL_NS);
	if (jit->symbol_count == symbol_count)
		return;
	MAP_FOR_EACH(value, &jit->unnamed) {
		if (!note(jit, map_key(value)))
			map_get(&still_unnamed, map_key(value));
	}
	map_free(&jit->unnamed);
	jit->unnamed = still_unnamed;
}

uint64_t remote_jit_note(struct remote_jit *jit, uint64_t address)
{
	const struct symbol *symbol;

	jit->has_looked_last = false;
	if (now(CLOCK_MONOTONIC) >= jit->next_look)
		look(jit);
	symbol = note(jit, address);
	if (!symbol && jit->unnamed.count < MAX_UNNAMED)
		map_get(&jit->unnamed, address);
	return symbol ? symbol->number : 0;
}

const struct remote_symbol *remote_jit_next(struct remote_jit *jit, bool is_last)
{
	struct symbol *symbol;

	if (is_last && jit->unnamed.count && !jit->has_looked_last) {
		jit->has_looked_last = true;
		look(jit);
	}
	symbol = jit->pending;
	if (!symbol)
		return NULL;
	jit->pending = symbol->next_pending;
	return &symbol->public;
}

void remote_jit_repeat(struct remote_jit *jit)
{
	jit->round++;
	for (struct symbol *symbol = jit->pending; symbol; symbol = symbol->next_pending)
		symbol->noted_in = jit->round;
}
