#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/usdt-event.h"
#include "liblttctf/shared/usdt-name.h"
#include "tests/unit/unit.h"

static const char *const names[][4] = {
	{ "rax", "eax", "ax", "al" },	   { "rcx", "ecx", "cx", "cl" },
	{ "rdx", "edx", "dx", "dl" },	   { "rbx", "ebx", "bx", "bl" },
	{ "rsp", "esp", "sp", "spl" },	   { "rbp", "ebp", "bp", "bpl" },
	{ "rsi", "esi", "si", "sil" },	   { "rdi", "edi", "di", "dil" },
	{ "r8", "r8d", "r8w", "r8b" },	   { "r9", "r9d", "r9w", "r9b" },
	{ "r10", "r10d", "r10w", "r10b" }, { "r11", "r11d", "r11w", "r11b" },
	{ "r12", "r12d", "r12w", "r12b" }, { "r13", "r13d", "r13w", "r13b" },
	{ "r14", "r14d", "r14w", "r14b" }, { "r15", "r15d", "r15w", "r15b" },
};

static struct lttctf_usdt_argument parse_one(const char *text)
{
	struct lttctf_usdt_arguments arguments;

	assert_true(lttctf_usdt_parse_arguments(text, &arguments));
	assert_int_equal(arguments.count, 1);
	return arguments.items[0];
}

static void random_operands_mean_what_they_do_to_the_assembler(void **state)
{
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		uint64_t base = random_below(&seed, 16), index = random_below(&seed, 16);
		int scale = 1 << random_below(&seed, 4), size = 1 << random_below(&seed, 4);
		int64_t offset = (int32_t)random_bits(&seed) >> random_below(&seed, 32);
		bool is_signed = random_below(&seed, 2);
		struct lttctf_usdt_argument argument;
		uint64_t registers[16], expected;
		int place = LTTCTF_USDT_MEMORY;
		char text[80];
		char *at = text + sprintf(text, "%d@", is_signed ? -size : size);

		for (int i = 0; i < 16; i++)
			registers[i] = random_bits(&seed);
		if (round % 5 == 0) {
			sprintf(at, "%%%s", names[base][random_below(&seed, 4)]);
			place = LTTCTF_USDT_REGISTER;
			expected = registers[base];
		} else if (round % 5 == 1) {
			sprintf(at, "$%" PRId64, offset);
			place = LTTCTF_USDT_CONSTANT;
			expected = offset;
		} else if (round % 5 == 2) {
			sprintf(at, "%" PRId64 "(%%%s)", offset, names[base][0]);
			expected = registers[base] + offset;
		} else if (round % 5 == 3) {
			sprintf(at, "(%%%s,%%%s,%d)", names[base][0], names[index][0], scale);
			expected = registers[base] + registers[index] * scale;
		} else {
			sprintf(at, "%#" PRIx64 "(,%%%s,%d)", offset, names[index][0], scale);
			expected = offset + registers[index] * scale;
		}
		argument = parse_one(text);
		if (argument.place != place ||
		    argument.type != LTTCTF_INTEGER_TYPE_(size, is_signed) ||
		    lttctf_usdt_evaluate(&argument, registers) != expected)
			fail_msg("misread %s", text);
	}
}

static void symbols_high_bytes_and_floats_are_read(void **state)
{
	struct lttctf_usdt_argument argument = parse_one("-4@40+stats.1-8(%rip)");
	const uint64_t registers[16] = { [3] = 0x1281ff };

	(void)state;
	assert_int_equal(argument.place, LTTCTF_USDT_MEMORY);
	assert_int_equal(argument.offset, 32);
	assert_int_equal(argument.symbol_length, strlen("stats.1"));
	argument = parse_one("-1@%bh");
	assert_int_equal(lttctf_extend(lttctf_usdt_evaluate(&argument, registers), argument.type),
			 -127);
	assert_int_equal(parse_one("8f@%rax").type, LTTCTF_TYPE_DOUBLE);
	assert_int_equal(parse_one("%rax").type, LTTCTF_INTEGER_TYPE_(8, false));
}

static void what_is_not_understood_has_no_place(void **state)
{
	static const char *const texts[] = {
		"8@%xmm0",
		"8@%fs:40",
		"16@(%rax)",
		"8@8(%rip)",
		"8@(%eax)",
		"8@a+b(%rip)",
		"8@-a",
		"8@%rax)",
		"8@x0",
		"8@[sp, 8]",
		"8@(%rax,%rbx,3)",
		"8@",
		"8@$99999999999999999999",
		"8@a@GOTPCREL(%rip)",
		"8@%ahx",
		"8@$0x",
	};

	(void)state;
	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++) {
		if (parse_one(texts[i]).place != LTTCTF_USDT_UNKNOWN)
			fail_msg("took %s", texts[i]);
	}
}

static void a_pattern_says_which_arguments_are_strings(void **state)
{
	static const char *const bad[] = { "usdt:a:b(", "usdt:a:b()", "usdt:a:b(int)",
					   "usdt:a:b(_,", "usdt:a:b(string)x" };
	const char *good = "usdt:a:*( string,_ , string)";
	uint32_t strings;

	(void)state;
	assert_true(lttctf_usdt_read_strings(good, strlen(good), &strings));
	assert_int_equal(strings, 5);
	assert_int_equal(lttctf_usdt_glob_length(good, strlen(good)), strlen("usdt:a:*"));
	assert_int_equal(lttctf_usdt_glob_length("app:a(b", 7), 7);
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_false(lttctf_usdt_read_strings(bad[i], strlen(bad[i]), &strings));
}

#define NOTE_TEXT "app\0hit\0-4@4+total(%rip) 8@%rdi"
#define SECTION_NAMES "\0.note.stapsdt\0.stapsdt.base\0total"

/* Its sections have been moved by 0x1000 since the note was written. */
static const struct image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[5];
	Elf64_Sym symbol;
	struct __attribute__((packed)) {
		Elf64_Nhdr header;
		char owner[8];
		uint64_t addresses[3];
		char text[sizeof(NOTE_TEXT)];
	} note;
	char names[sizeof(SECTION_NAMES)];
} sound = {
#define PART(member) .sh_offset = offsetof(struct image, member), .sh_size = sizeof(sound.member)
	{ { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB },
	  .e_shoff = offsetof(struct image, sections),
	  .e_shentsize = sizeof(Elf64_Shdr),
	  .e_shnum = 5,
	  .e_shstrndx = 1 },
	{ { 0 },
	  { 0, SHT_STRTAB, PART(names) },
	  { 1, SHT_NOTE, PART(note) },
	  { 15, SHT_PROGBITS, .sh_addr = 0x3000 },
	  { 0, SHT_SYMTAB, PART(symbol), .sh_link = 1 } },
	{ 29, .st_shndx = 3, .st_value = 0x7000 },
	{ { 8, 24 + sizeof(NOTE_TEXT), 3 }, "stapsdt", { 0x100, 0x2000, 0x5000 }, NOTE_TEXT },
	SECTION_NAMES,
};

struct copies {
	const struct image *image;
	void *items[32];
	size_t count;
};

/* Each is exactly as large as was asked, so that valgrind sees any read past its end. */
static const void *load(void *context, uint64_t offset, uint64_t size)
{
	struct copies *copies = context;

	if (offset > sizeof(sound) || size > sizeof(sound) - offset)
		return NULL;
	copies->items[copies->count] = malloc(size ?: 1);
	return memcpy(copies->items[copies->count++], (const char *)copies->image + offset, size);
}

static size_t read_image(const struct image *image, struct lttctf_usdt_site *site,
			 struct lttctf_usdt_arguments *arguments)
{
	struct copies copies = { .image = image };
	struct lttctf_usdt_file file = { load, .context = &copies };
	size_t count = lttctf_usdt_find_sites(&file, site, 1);
	union lttctf_usdt_descriptor descriptor;
	struct lttctf_event_layout layout;

	if (count) {
		lttctf_usdt_locate_arguments(&file, site, 0x10000, arguments);
		lttctf_usdt_describe(site, arguments, &descriptor);
		assert_true(lttctf_descriptor_parse(&descriptor.head, sizeof(descriptor), &layout));
		lttctf_usdt_keep_fields(site, arguments);
		assert_int_equal(layout.field_count, arguments->count);
	}
	while (copies.count)
		free(copies.items[--copies.count]);
	return count;
}

static void a_note_follows_its_sections_and_finds_its_symbols(void **state)
{
	struct lttctf_usdt_arguments arguments = { 0 };
	struct lttctf_usdt_site site = { 0 };

	(void)state;
	assert_int_equal(read_image(&sound, &site, &arguments), 1);
	assert_int_equal(site.address, 0x1100);
	assert_int_equal(site.semaphore, 0x6000);
	assert_int_equal(arguments.count, 2);
	assert_int_equal(arguments.items[0].offset, 0x17004);
}

static void a_damaged_file_gives_sound_events_or_none(void **state)
{
	size_t found = 0;
	uint64_t seed = 2;

	(void)state;
	for (int round = 0; round < 50000; round++) {
		struct lttctf_usdt_arguments arguments;
		struct lttctf_usdt_site site;
		struct image image = sound;

		for (uint64_t left = 1 + random_below(&seed, 8); left; left--)
			((char *)&image)[random_below(&seed, sizeof(image))] =
				(char)(random_bits(&seed) >> (56 + random_below(&seed, 8)));
		found += read_image(&image, &site, &arguments);
	}
	assert_in_range(found, 5000, 45000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_operands_mean_what_they_do_to_the_assembler),
		cmocka_unit_test(symbols_high_bytes_and_floats_are_read),
		cmocka_unit_test(what_is_not_understood_has_no_place),
		cmocka_unit_test(a_pattern_says_which_arguments_are_strings),
		cmocka_unit_test(a_note_follows_its_sections_and_finds_its_symbols),
		cmocka_unit_test(a_damaged_file_gives_sound_events_or_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
