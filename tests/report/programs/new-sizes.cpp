// Leaks blocks for which new asks the allocator for another size than it was given.
#include <cstdio>
#include <cstdlib>
#include <malloc.h>
#include <new>

extern "C" void *leak()
{
	const std::align_val_t page{ 4096 };
	volatile std::size_t bad_alignment = 24;
	void *blocks[9];

	try {
		blocks[0] = operator new((std::size_t{ 1 } << 62) + 1, page);
	} catch (const std::bad_alloc &) {
		blocks[0] = operator new(4096, page);
	}
	blocks[1] = operator new(100, page);
	blocks[2] = operator new[](101, page);
	blocks[3] = operator new(102, page, std::nothrow);
	blocks[4] = operator new[](103, page, std::nothrow);
	blocks[5] = operator new(0, page);
	blocks[6] = operator new[](0);
	blocks[7] = operator new(1);
	try {
		operator delete(operator new (10, std::align_val_t{ bad_alignment }));
	} catch (const std::bad_alloc &) {
	}
	blocks[8] = std::aligned_alloc(64, 256);
	for (void *block : blocks)
		std::printf("%zu\n", malloc_usable_size(block) / 4096);
	return blocks[0];
}

int main()
{
	leak();
}
