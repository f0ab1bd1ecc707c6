/* What only C++ has. */
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>
#if __cplusplus >= 201703L
#include <string_view>
#endif

#include <lttctf/tracepoint.h>

namespace
{

enum class colour : std::int8_t { red = -1, green };

std::string repeated(char letter)
{
	return std::string(20, letter);
}

void throwing()
{
	TRACEPOINT_SPAN(t, throwing);
	throw std::runtime_error("thrown");
}

int failing()
{
	throw std::runtime_error("thrown");
}

} // namespace

int main() // NOLINT(bugprone-exception-escape)
{
	const std::string name = "name";
	const std::vector<std::uint16_t> ports = { 80, 443 };
	const std::string &reference = name;

	TRACEPOINT(t, strings, name, reference, (empty, std::string()), (first, repeated('a')),
		   (second, repeated('b').c_str()));
#if __cplusplus >= 201703L
	const auto [text, size] = std::make_pair("bound", 2);
#else
	const char *text = "bound";
	const int size = 2;
#endif
	TRACEPOINT(t, bindings, text, LTTCTF_TEXT(part, text, size));
#if __cplusplus >= 201703L
	TRACEPOINT(t, view, (view, std::string_view(name).substr(1, 2)),
		   (none, std::string_view()));
#else
	TRACEPOINT(t, view, (view, name.substr(1, 2)), (none, ""));
#endif
	TRACEPOINT(t, others, (plain, colour::red), (null, nullptr),
		   (commas, std::map<int, int>{ { 1, 2 }, { 3, 4 } }.size()),
		   LTTCTF_ENUM(labelled, colour::red, colour::red, (green, colour::green)),
		   LTTCTF_SEQUENCE(ports, ports.data(), ports.size()),
		   LTTCTF_VARIANT(chosen, 1, (no, failing()), (yes, repeated('c'))));
	try {
		throwing();
	} catch (const std::exception &error) {
		TRACEPOINT(t, caught, (what, error.what()));
	}
	try {
		TRACEPOINT_SPAN(t, never_begun, (value, failing()));
	} catch (const std::exception &) {
		TRACEPOINT(t, caught_from_argument);
	}
}
