#include "preload/syscalls/cache.h"

#include <fcntl.h>
#include <string.h>

#include "liblttctf/process/settings.h"
#include "liblttctf/shared/rundir.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

#define DIRECTORY_VARIABLE "LTTCTF_CACHE"
#define DIRECTORY_PREFIX "/tmp/lttctf-cache-"
/* Raise it when the form of a site, or the choice of windows, changes within a release. */
#define FORMAT PACKAGE_VERSION " 2"
/* A module may be in either of two files, which keeps the directory bounded and clashes rare. */
#define FILES 2048
#define PLACES 2

struct header {
	uint64_t key;
	uint64_t checksum;
};

static uint64_t hash_of(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		if (size - at >= sizeof(word))
			__builtin_memcpy(&word, (const char *)bytes + at, sizeof(word));
		else
			memcpy(&word, (const char *)bytes + at, size - at);
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	return hash;
}

/* The build id is of what was loaded. The file's identity shows an edit that has kept the id. */
static uint64_t key_of(const struct patch_module *module)
{
	long fd = lttctf_sys(SYS_openat, AT_FDCWD, module->path, O_PATH | O_CLOEXEC);
	char build_id[BUILD_ID_TEXT_SIZE];
	struct stat status;
	uint64_t key;

	if (fd < 0)
		return 0;
	key = lttctf_sys(SYS_fstat, fd, &status) == 0;
	lttctf_sys(SYS_close, fd);
	segments_build_id(&module->segments, build_id);
	if (!key || !*build_id)
		return 0;
	key = hash_of(key, FORMAT, sizeof(FORMAT));
	key = hash_of(key, build_id, strlen(build_id));
	return hash_of(key,
		       (uint64_t[]){ status.st_ino, status.st_size, status.st_ctim.tv_sec,
				     status.st_ctim.tv_nsec },
		       4 * sizeof(uint64_t));
}

static int open_directory(void)
{
	const char *chosen = lttctf_setting(DIRECTORY_VARIABLE);
	char path[sizeof(DIRECTORY_PREFIX) + 10];
	struct lttctf_string_builder text = lttctf_string_start(path, sizeof(path));

	if (chosen)
		return *chosen == '/' ? lttctf_rundir_open(chosen) : -1;
	lttctf_string_add(&text, DIRECTORY_PREFIX);
	lttctf_string_add_number(&text, (uint64_t)lttctf_sys(SYS_geteuid), 10);
	return lttctf_rundir_open(path);
}

struct site_cache site_cache_open(const struct patch_module *module)
{
	uint64_t key = key_of(module);

	return (struct site_cache){ key ? open_directory() : -1, key };
}

void site_cache_close(const struct site_cache *cache)
{
	if (cache->directory >= 0)
		lttctf_sys(SYS_close, cache->directory);
}

static void name_place(const struct site_cache *cache, int place, char name[LTTCTF_FILE_NAME_SIZE])
{
	struct lttctf_string_builder text = lttctf_string_start(name, LTTCTF_FILE_NAME_SIZE);

	lttctf_string_add(&text, "sites-");
	lttctf_string_add_number(&text, (cache->key >> 32 * place) % FILES, 10);
}

static size_t size_of(const struct site_list *list)
{
	return offsetof(struct site_list, sites) + list->count * sizeof(*list->sites);
}

static bool load_from(const struct site_cache *cache, int place, struct site_list *list)
{
	char name[LTTCTF_FILE_NAME_SIZE];
	struct header header;
	long size = -1;
	long fd;

	name_place(cache, place, name);
	fd = lttctf_sys(SYS_openat, cache->directory, name,
			O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return false;
	if (lttctf_sys(SYS_pread64, fd, &header, sizeof(header), 0) == sizeof(header) &&
	    header.key == cache->key)
		size = lttctf_sys(SYS_pread64, fd, list, sizeof(*list), sizeof(header));
	lttctf_sys(SYS_close, fd);
	return size > 0 && (size_t)size == size_of(list) &&
	       header.checksum == hash_of(cache->key, list, size);
}

bool site_cache_load(const struct site_cache *cache, const struct patch_module *module,
		     struct site_list *list)
{
	bool is_valid = false;

	for (int place = 0; cache->directory >= 0 && place < PLACES && !is_valid; place++)
		is_valid = load_from(cache, place, list);
	for (uint32_t i = 0; is_valid && i < list->count; i++)
		is_valid = site_is_in(&list->sites[i], module);
	if (!is_valid)
		memset(list, 0, offsetof(struct site_list, sites));
	return is_valid;
}

/* A free place, or else one at random, so that two modules do not displace each other for ever. */
static void choose_place(const struct site_cache *cache, char name[LTTCTF_FILE_NAME_SIZE])
{
	for (int place = 0; place < PLACES; place++) {
		name_place(cache, place, name);
		if (lttctf_sys(SYS_faccessat, cache->directory, name, 0) < 0)
			return;
	}
	name_place(cache, (int)(lttctf_random() % PLACES), name);
}

void site_cache_store(const struct site_cache *cache, const struct site_list *list)
{
	long size = (long)size_of(list);
	struct header header = { cache->key, hash_of(cache->key, list, size) };
	char draft[LTTCTF_FILE_NAME_SIZE];
	char name[LTTCTF_FILE_NAME_SIZE];
	int fd;

	if (cache->directory < 0 || sizeof(header) + size > lttctf_file_size_limit())
		return;
	fd = lttctf_rundir_make_draft(cache->directory, draft);
	if (fd < 0)
		return;
	choose_place(cache, name);
	if (lttctf_sys(SYS_pwrite64, fd, &header, sizeof(header), 0) != sizeof(header) ||
	    lttctf_sys(SYS_pwrite64, fd, list, size, sizeof(header)) != size ||
	    lttctf_sys(SYS_renameat2, cache->directory, draft, cache->directory, name, 0) < 0)
		lttctf_sys(SYS_unlinkat, cache->directory, draft, 0);
	lttctf_sys(SYS_close, fd);
}
