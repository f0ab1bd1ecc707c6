/* Leaks through C++ new, from a template, an inlined method and a lambda. */
namespace shapes
{
static void *volatile kept;

template <typename Number> struct Grid {
	__attribute__((always_inline)) static Number *cells(int count)
	{
		return new Number[count]; /* @new */
	}

	__attribute__((noinline)) static void grow(int count)
	{
		kept = cells(count); /* @inlined */
	}
};
} // namespace shapes

int main(int argc, char **)
{
	auto lose = [&]() {
		shapes::kept = new long(argc); /* @lambda */
	};

	shapes::Grid<double>::grow(argc + 9); /* @grow */
	shapes::kept = new int[50];
	delete[] static_cast<int *>(shapes::kept);
	lose();
	return 0;
}
