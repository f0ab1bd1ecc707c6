// Every form of new and delete, and a failing new.
#include <cstdio>
#include <new>
#include <thread>

// clang declares the sized forms only on request.
void operator delete(void *block, std::size_t size) noexcept;
void operator delete[](void *block, std::size_t size) noexcept;
void operator delete[](void *block, std::size_t size, std::align_val_t alignment) noexcept;

static void use_every_form()
{
	const std::size_t size = 4242;
	const std::align_val_t aligned{ 64 };

	operator delete(operator new(size));
	operator delete(operator new(size), size);
	operator delete[](operator new[](size));
	operator delete[](operator new[](size), size);
	operator delete(operator new(size, std::nothrow), std::nothrow);
	operator delete[](operator new[](size, std::nothrow), std::nothrow);
	operator delete(operator new(4288, aligned), aligned);
	operator delete[](operator new[](4288, aligned), 4288, aligned);
}

/* An argument leaves out the new that fails. */
int main(int count, char **)
{
	volatile std::size_t too_much = std::size_t{ 1 } << 62;

	std::thread(use_every_form).join();
	if (count > 1)
		return 0;
	try {
		operator delete(operator new(too_much));
	} catch (const std::bad_alloc &) {
		std::puts("caught");
	}
	return 0;
}
