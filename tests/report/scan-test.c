/* The scan for lost blocks, on heaps that are made at random and then damaged. */
#include <sys/mman.h>

#include "tests/unit/unit.h"
#include "tools/analysis/analyzers/block-kinds.h"
#include "tools/scan/kind-list.h"
#include "tools/scan/roots.h"

#define PAGE UINT64_C(4096)
#define PART_SIZE (4 * PAGE)
#define PART_WORDS (PART_SIZE / WORD)
#define MAX_BLOCKS 512

enum { MAIN_HEAP, ARENA, MAPPED, STACK, LIBC, PARTS };

static const uint64_t starts[PARTS] = { 0x10000, 0x4000000, 0x9000000, 0xa001000, 0xb000000 };

struct image {
	uint64_t *words[PARTS];
	uint64_t blocks[MAX_BLOCKS];
	size_t count;
};

static uint64_t *word_at(struct image *image, uint64_t address)
{
	int part = PARTS - 1;

	while (address < starts[part])
		part--;
	return &image->words[part][(address - starts[part]) / WORD];
}

static void add_chunks(struct image *image, uint64_t *seed, uint64_t at, uint64_t end)
{
	while (end - at > 1024) {
		uint64_t size = random_below(seed, 20) ? 32 + 16 * random_below(seed, 12) : 656;

		*word_at(image, at + WORD) = size | 1;
		image->blocks[image->count++] = at + CHUNK_HEADER_SIZE;
		at += size;
	}
	*word_at(image, at + WORD) = (end - at) | 1;
}

/* Each block points to one other, and a root to the first. */
static void make_image(struct image *image, uint64_t *seed)
{
	for (int part = 0; part < PARTS; part++)
		memset(image->words[part], 0, PART_SIZE);
	image->count = 0;
	add_chunks(image, seed, starts[MAIN_HEAP], starts[MAIN_HEAP] + PART_SIZE);
	image->words[ARENA][0] = starts[ARENA] + 48;
	image->words[ARENA][2] = image->words[ARENA][3] = PART_SIZE;
	add_chunks(image, seed, starts[ARENA] + 48 + 2208, starts[ARENA] + PART_SIZE);
	image->words[MAPPED][1] = PART_SIZE | 2;
	image->words[LIBC][0] = PART_SIZE;
	image->blocks[image->count++] = starts[MAPPED] + CHUNK_HEADER_SIZE;
	for (size_t i = 0; i < image->count; i++)
		*word_at(image, image->blocks[i]) = image->blocks[random_below(seed, image->count)];
	image->words[LIBC][100] = image->blocks[0];
}

static void damage(struct image *image, uint64_t *seed)
{
	uint64_t block = image->blocks[random_below(seed, image->count)];
	uint64_t page = starts[random_below(seed, PARTS)] + PAGE * random_below(seed, 4);
	const uint64_t places[] = { block - WORD, block, page + WORD * random_below(seed, 4),
				    page + WORD * random_below(seed, PAGE / WORD) };
	uint64_t place = places[random_below(seed, ARRAY_SIZE(places))];
	uint64_t any = random_bits(seed) >> random_below(seed, 64);
	const uint64_t values[] = { 0,
				    any,
				    -any,
				    (any & -PAGE) | 2,
				    (-any & -PAGE) | 2,
				    (any & 0xff0) | 1,
				    place,
				    block,
				    block - CHUNK_HEADER_SIZE,
				    *word_at(image, place) ^ UINT64_C(1) << any % 64 };

	*word_at(image, place) = values[random_below(seed, ARRAY_SIZE(values))];
}

/* Goes through all the steps that follow the copy, and reads the facts back. */
static struct block_kinds scan(const struct image *image)
{
	static const int kinds[PARTS] = { MAPPING_HEAP, MAPPING_ANONYMOUS, MAPPING_ANONYMOUS,
					  MAPPING_ANONYMOUS, MAPPING_WRITABLE_FILE };
	struct mapping mappings[PARTS + 1];
	struct segment segments[PARTS];
	struct memory memory = { mappings, .segments = segments, .segment_count = PARTS,
				 .page_size = PAGE };
	struct heap heap = { 0 };
	struct marker marker = { &heap, .memory = &memory };
	struct pairs result = { 0 };
	struct block_kinds found;

	for (int part = 0; part < PARTS; part++) {
		segments[part] =
			(struct segment){ { starts[part], PART_SIZE }, image->words[part] };
		if (part == STACK)
			mappings[memory.mapping_count++] =
				(struct mapping){ { starts[part] - PAGE, PAGE }, MAPPING_GUARD };
		mappings[memory.mapping_count++] =
			(struct mapping){ segments[part].range, kinds[part] };
	}
	heap_read(&heap, &memory, segments[LIBC].range);
	roots_mark(&marker, &(struct held_threads){ 0 }, segments[LIBC].range, (struct range){ 0 });
	mark_finish(&marker);
	kind_list_add(&heap, &memory, &result);
	found = block_kinds_of(&(struct ctf_scan){
		.heaps = &(const char *){ pairs_find(&result, "heap") }, .heap_count = 1 });
	pairs_free(&result);
	heap_free(&heap);
	return found;
}

/* A read outside a part faults. */
static int map_image(void **state)
{
	static struct image image;
	size_t gap = 64 << 10;

	for (int part = 0; part < PARTS; part++) {
		char *room = mmap(NULL, 3 * gap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		assert_int_equal(mprotect(room + gap, gap, PROT_READ | PROT_WRITE), 0);
		image.words[part] = (uint64_t *)(room + 2 * gap - PART_SIZE);
	}
	*state = &image;
	return 0;
}

/* The blocks on the chain from this one. */
static struct map chain_from(struct image *image, uint64_t block)
{
	struct map chain = { 0 };

	for (; !map_find(&chain, block); block = *word_at(image, block))
		map_get(&chain, block);
	return chain;
}

static void the_facts_have_the_kinds_and_links_of_a_whole_heap(void **state)
{
	struct image *image = *state;

	for (uint64_t round = 0, seed = 1; round < 200; round++) {
		struct map reached, behind, spread = { 0 };
		struct block_kinds kinds;
		uint64_t head;

		make_image(image, &seed);
		kinds = scan(image);
		head = image->blocks[random_below(&seed, image->count)];
		reached = chain_from(image, image->blocks[0]);
		behind = chain_from(image, head);
		map_get(&spread, head);
		block_kinds_spread(&kinds, &spread);
		for (size_t i = 0; i < image->count; i++) {
			uint64_t block = image->blocks[i];
			bool is_lost = !map_find(&reached, block);

			assert_int_equal(block_kind_is_lost(block_kind_at(&kinds, block)), is_lost);
			if (is_lost)
				assert_int_equal(!map_find(&spread, block),
						 !map_find(&behind, block));
		}
		map_free(&reached);
		map_free(&behind);
		map_free(&spread);
		block_kinds_free(&kinds);
	}
}

static void a_damaged_heap_gives_facts_about_its_own_memory_alone(void **state)
{
	struct image *image = *state;

	for (uint64_t round = 0, seed = 2; round < 3000; round++) {
		struct block_kinds kinds;

		make_image(image, &seed);
		for (uint64_t left = 1 << round % 9; left; left--)
			damage(image, &seed);
		kinds = scan(image);
		assert_int_equal(block_kind_at(&kinds, 0), BLOCK_UNKNOWN);
		assert_int_equal(block_kind_at(&kinds, starts[LIBC]), BLOCK_UNKNOWN);
		for (size_t i = 0; i < kinds.link_count; i++)
			assert_true(block_kind_is_lost(block_kind_at(&kinds, kinds.links[i].to)));
		block_kinds_free(&kinds);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_facts_have_the_kinds_and_links_of_a_whole_heap),
		cmocka_unit_test(a_damaged_heap_gives_facts_about_its_own_memory_alone),
	};

	return cmocka_run_group_tests(tests, map_image, NULL);
}
