// Classes as fields. classes.expected has what they record.
#include <array>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <lttctf/tracepoint.h>

using namespace std::chrono_literals;

struct money {
	long cents;
};

enum class colour { red, green };

template <class T> struct tagged {
	T inner;
};

template <> struct lttctf_converter<money> {
	static long convert(const money &amount)
	{
		return amount.cents;
	}
};

// The string is too long to lie in the object, so its memory must outlive the event.
template <> struct lttctf_converter<colour> {
	static std::string convert(colour value)
	{
		return std::string(20, value == colour::red ? 'r' : 'g');
	}
};

template <class T> struct lttctf_converter<tagged<T>> {
	static const T &convert(const tagged<T> &value)
	{
		return value.inner;
	}
};

int main()
{
	const std::atomic<short> atomic(-3);
	const std::atomic<bool> flag(true);
	const std::filesystem::path path = "/tmp";
	const std::vector<int> vector = { -1, 2 };
	const std::array<double, 2> array = { 0.5, 2 };
	const std::optional<int> some = -7, none;
	const std::unique_ptr<char[]> empty;
	const std::shared_ptr<char> shared(std::shared_ptr<void>(), reinterpret_cast<char *>(16));
	int calls = 0;

	TRACEPOINT(t, atomics, atomic, flag, LTTCTF_HEX(hex, atomic));
	TRACEPOINT(t, durations, (ms, 3ms), (hours, -2h), (real, 1.5us),
		   (fine, std::chrono::duration<long, std::pico>(2500)),
		   (thirds, std::chrono::duration<int, std::ratio<1, 3>>(3)),
		   (longest, std::chrono::hours::max()));
	TRACEPOINT(t, optionals, some, none, (string, std::optional<std::string>("s")),
		   (no_string, std::optional<std::string>()), (time, std::optional(2us)),
		   (own, std::optional(money{ 5 })), (real, std::optional(0.25f)));
	TRACEPOINT(t, paths, path, (joined, path / "a-name-that-is-long"));
	TRACEPOINT(t, pointers, empty, shared);
	TRACEPOINT(t, lists, vector, array, (nothing, std::vector<std::byte>()),
		   (texts, std::vector<const char *>{ "a", "b" }), (last, 1));
	TRACEPOINT(t, own, (price, money{ ++calls }), (paint, colour::green),
		   (wrapped, tagged<std::vector<int>>{ { 4 } }), calls);
	TRACEPOINT_BEGIN(t, request, shared, path);
	TRACEPOINT_END(t, request, shared.get());
	TRACEPOINT_COUNTER(t, level, atomic);
	TRACEPOINT_COUNTER(t, delay, 1ms);
}
