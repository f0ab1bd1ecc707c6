/* Types that programs hold but no function of the libraries names, so that abidw sees them too. */
#include <lttctf/abi.h>

struct lttctf_descriptor descriptor;
enum lttctf_level level;
enum lttctf_role role;
enum lttctf_type type;
