#include "tools/ctl/call/known-types.h"

#include <linux/types.h>
#include <mqueue.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <termios.h>
#include <uchar.h>
#include <wctype.h>

#include <lttctf/abi.h>

#include "tools/common/alloc.h"

/* clang-format off */

#define NAMED(name, type) { name, FORM_VALUE, LTTCTF_INTEGER_TYPE_(sizeof(type), (type)-1 < (type)1) }
#define INTEGER(type) NAMED(#type, type)
#define OF_WIDTH(bits) \
	INTEGER(int##bits##_t), INTEGER(uint##bits##_t), INTEGER(u_int##bits##_t), \
	INTEGER(int_least##bits##_t), INTEGER(uint_least##bits##_t), \
	INTEGER(int_fast##bits##_t), INTEGER(uint_fast##bits##_t), \
	NAMED("s" #bits, __s##bits), NAMED("u" #bits, __u##bits)
#define POINTER(name) { #name, FORM_VALUE, LTTCTF_TYPE_POINTER }
#define OTHER(name, form) { #name, form, 0 }

static const struct {
	const char *name;
	enum type_form form;
	uint8_t code;
} system_types[] = {
	OF_WIDTH(8), OF_WIDTH(16), OF_WIDTH(32), OF_WIDTH(64),
	INTEGER(size_t), INTEGER(ssize_t), INTEGER(ptrdiff_t), INTEGER(intptr_t), INTEGER(uintptr_t),
	INTEGER(intmax_t), INTEGER(uintmax_t), INTEGER(wchar_t), INTEGER(wint_t), INTEGER(wctype_t),
	NAMED("char8_t", unsigned char), INTEGER(char16_t), INTEGER(char32_t), INTEGER(sig_atomic_t),
	INTEGER(off_t), INTEGER(off64_t), INTEGER(loff_t), INTEGER(mode_t), INTEGER(dev_t),
	INTEGER(ino_t), INTEGER(ino64_t), INTEGER(nlink_t), INTEGER(blksize_t), INTEGER(blkcnt_t),
	INTEGER(blkcnt64_t), INTEGER(fsblkcnt_t), INTEGER(fsfilcnt_t), INTEGER(pid_t), INTEGER(uid_t),
	INTEGER(gid_t), INTEGER(id_t), INTEGER(idtype_t), INTEGER(key_t), INTEGER(time_t),
	INTEGER(clock_t), INTEGER(clockid_t), INTEGER(useconds_t), INTEGER(suseconds_t),
	INTEGER(socklen_t), INTEGER(sa_family_t), INTEGER(in_addr_t), INTEGER(in_port_t),
	INTEGER(nfds_t), INTEGER(rlim_t), INTEGER(rlim64_t), INTEGER(mqd_t), INTEGER(speed_t),
	INTEGER(tcflag_t), INTEGER(cc_t), INTEGER(pthread_t), INTEGER(pthread_key_t),
	NAMED("error_t", int), NAMED("nl_item", int), NAMED("regoff_t", int),
	INTEGER(u_char), INTEGER(u_short), INTEGER(u_int), INTEGER(u_long), INTEGER(ushort),
	INTEGER(uint), INTEGER(ulong), INTEGER(quad_t), INTEGER(u_quad_t),

	{ "bool", FORM_VALUE, LTTCTF_TYPE_BOOL }, { "_Bool", FORM_VALUE, LTTCTF_TYPE_BOOL },
	{ "_Float32", FORM_VALUE, LTTCTF_TYPE_FLOAT }, { "_Float64", FORM_VALUE, LTTCTF_TYPE_DOUBLE },

	POINTER(caddr_t), POINTER(locale_t), POINTER(iconv_t), POINTER(timer_t), POINTER(nl_catd),
	POINTER(wctrans_t), POINTER(sighandler_t), POINTER(sig_t), POINTER(compar_fn_t),
	POINTER(comparison_fn_t), POINTER(compar_d_fn_t), POINTER(SOCKADDR_ARG), POINTER(CONST_SOCKADDR_ARG),
	OTHER(jmp_buf, FORM_ARRAY), OTHER(sigjmp_buf, FORM_ARRAY),
	/* An array on x86-64, and a structure that is passed by its address on aarch64. */
	OTHER(va_list, FORM_ARRAY), OTHER(gnuc_va_list, FORM_ARRAY), OTHER(builtin_va_list, FORM_ARRAY),
	OTHER(div_t, FORM_AGGREGATE), OTHER(ldiv_t, FORM_AGGREGATE), OTHER(lldiv_t, FORM_AGGREGATE),
	OTHER(int128_t, FORM_WIDE), OTHER(uint128_t, FORM_WIDE),
};

/* clang-format on */

static struct named_type *find_typedef(const struct typedefs *typedefs, const char *name)
{
	for (size_t i = 0; i < typedefs->count; i++) {
		if (strcmp(name, typedefs->items[i].name) == 0)
			return &typedefs->items[i];
	}
	return NULL;
}

struct c_type type_named(const struct typedefs *typedefs, const char *name)
{
	const struct named_type *own = find_typedef(typedefs, name);

	if (own && own->type.form != FORM_UNKNOWN)
		return own->type;
	/* glibc's headers say __off_t for off_t. */
	if (strncmp(name, "__", 2) == 0)
		name += 2;
	for (size_t i = 0; i < ARRAY_SIZE(system_types); i++) {
		if (strcmp(name, system_types[i].name) == 0)
			return (struct c_type){ system_types[i].form, system_types[i].code, false };
	}
	return (struct c_type){ .form = FORM_UNKNOWN };
}

static bool are_same_type(struct c_type left, struct c_type right)
{
	return left.form == right.form && left.code == right.code &&
	       left.is_const == right.is_const;
}

bool typedefs_add(struct typedefs *typedefs, const char *name, struct c_type type)
{
	struct named_type *old = find_typedef(typedefs, name);

	if (old && old->type.form == FORM_UNKNOWN)
		old->type = type;
	else if (old && type.form != FORM_UNKNOWN && !are_same_type(old->type, type))
		old->type.form = FORM_AMBIGUOUS;
	if (old)
		return true;
	if (typedefs->count == MAX_TYPEDEFS)
		return false;
	typedefs->items =
		xgrow(typedefs->items, &typedefs->capacity, typedefs->count + 1, sizeof(*old));
	typedefs->items[typedefs->count++] = (struct named_type){ xstrdup(name), type };
	return true;
}

void typedefs_free(struct typedefs *typedefs)
{
	for (size_t i = 0; i < typedefs->count; i++)
		free(typedefs->items[i].name);
	free(typedefs->items);
}
