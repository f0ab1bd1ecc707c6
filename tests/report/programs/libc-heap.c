/*
 * Makes libc and the loader allocate in many ways. With the argument `release` it gives back all
 * that it was given, with `leak` it does not, and with `remnants` it leaves what even valgrind
 * cannot make libc free.
 */
#include <argz.h>
#include <dirent.h>
#include <dlfcn.h>
#include <envz.h>
#include <errno.h>
#include <error.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <glob.h>
#include <grp.h>
#include <iconv.h>
#include <ifaddrs.h>
#include <libintl.h>
#include <locale.h>
#include <mntent.h>
#include <net/if.h>
#include <netdb.h>
#include <obstack.h>
#include <printf.h>
#include <pthread.h>
#include <pwd.h>
#include <regex.h>
#include <resolv.h>
#include <search.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <utmp.h>
#include <wchar.h>
#include <wordexp.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

#define RELEASE(call) (leaks ? (void)0 : (void)(call))

static bool leaks;
static char text[4096];

static void use_time_zones(void)
{
	time_t now = time(NULL);
	struct tm parts;

	localtime(&now);
	setenv("TZ", "Europe/Paris", 1);
	ctime(&now);
	setenv("TZ", "AAA3BBB", 1);
	strftime(text, sizeof(text), "%Z %Ec", localtime_r(&now, &parts));
	mktime(gmtime(&now));
	strptime("1", "%s", &parts);
}

static void use_users(void)
{
	getpwuid(0);
	getpwnam("root");
	getgrgid(0);
}

static void use_network_names(void)
{
	getservbyname("ssh", "tcp");
	getprotobyname("tcp");
	gethostbyname("localhost");
	res_init();
}

static void use_addresses(void)
{
	struct addrinfo *first, *second;

	if (getaddrinfo("localhost", "ssh", &(struct addrinfo){ .ai_flags = AI_CANONNAME },
			&first) ||
	    getaddrinfo(NULL, "80", NULL, &second))
		return;
	getnameinfo(first->ai_addr, first->ai_addrlen, NULL, 0, text, sizeof(text), 0);
	RELEASE(freeaddrinfo(first));
	RELEASE(freeaddrinfo(second));
}

static void use_interfaces(void)
{
	struct if_nameindex *names = if_nameindex();
	struct ifaddrs *addresses;

	if (getifaddrs(&addresses) == 0)
		RELEASE(freeifaddrs(addresses));
	if (names)
		RELEASE(if_freenameindex(names));
}

static void use_iconv(void)
{
	iconv_t loaded = iconv_open("EUC-JP", "ISO-8859-2");
	iconv_t built_in = iconv_open("UTF-8", "ASCII");

	RELEASE(iconv_close(loaded));
	RELEASE(iconv_close(built_in));
}

static void use_locale(void)
{
	setlocale(LC_ALL, "C.UTF-8");
	setlocale(LC_TIME, "C");
	mbstowcs((wchar_t[8]){ 0 }, "\303\251", 8);
	snprintf(text, sizeof(text), "%ls", L"\351");
	(void)fnmatch("[[:alpha:]]", "\303\251", 0);
}

static void use_locale_objects(void)
{
	locale_t locale = newlocale(LC_ALL_MASK, "C.UTF-8", NULL);
	locale_t copy = duplocale(locale);

	RELEASE(freelocale(copy));
	RELEASE(freelocale(locale));
}

static void use_messages(void)
{
	setlocale(LC_ALL, "C.UTF-8");
	setenv("LANGUAGE", "de", 1);
	bindtextdomain("shop", "/nowhere");
	bind_textdomain_codeset("shop", "UTF-8");
	textdomain("shop");
	gettext("text");
	ngettext("one", "many", 2);
	strerror(ENOENT);
	perror("text");
	error(0, EPERM, "text");
}

static void use_dlopen(void)
{
	void *library = dlopen("libm.so.6", RTLD_NOW);

	(void)dlsym(library, "cos");
	RELEASE(dlclose(library));
}

static void use_dlerror(void)
{
	dlopen("libnosuch.so", RTLD_NOW);
	dlerror();
	(void)dlsym(RTLD_DEFAULT, "nosuch");
}

static void *quit(void *unused)
{
	pthread_exit(unused);
}

static void *await_cancellation(void *unused)
{
	pause();
	return unused;
}

static void *give_block(void *size)
{
	return malloc((size_t)size);
}

static void use_threads(void)
{
	pthread_t thread;
	void *block;

	pthread_create(&thread, NULL, quit, NULL);
	pthread_join(thread, NULL);
	pthread_create(&thread, NULL, await_cancellation, NULL);
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	pthread_create(&thread, NULL, give_block, (void *)33);
	pthread_join(thread, &block);
	RELEASE(free(block));
}

static void use_attributes(void)
{
	posix_spawn_file_actions_t actions;
	cpu_set_t *set = CPU_ALLOC(100);
	pthread_attr_t attributes;
	sigset_t signals;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
	sigemptyset(&signals);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &signals);
	RELEASE(posix_spawn_file_actions_destroy(&actions));
	RELEASE(pthread_attr_destroy(&attributes));
	RELEASE(CPU_FREE(set));
}

static void use_backtrace(void)
{
	void *frames[4];

	backtrace(frames, 4);
}

static void do_nothing(void)
{
}

static void use_handlers(void)
{
	for (int i = 0; i < 100; i++) {
		atexit(do_nothing);
		pthread_atfork(do_nothing, NULL, NULL);
	}
	register_printf_modifier(L"QQ");
}

static void use_environment(void)
{
	setenv("SHOP", "one", 1);
	setenv("SHOP", "two", 1);
	putenv((char *)"TILL=three");
}

static void use_static_results(void)
{
	FILE *mounts = setmntent("/proc/mounts", "r");

	getmntent(mounts);
	RELEASE(endmntent(mounts));
	(void)ttyname(0);
	fcvt(1e300, 5, &(int){ 0 }, &(int){ 0 });
	getusershell();
	endusershell();
	getutent();
}

static void use_streams(void)
{
	FILE *streams[] = { fopen("/etc/passwd", "r"),
			    fdopen(dup(2), "w"),
			    tmpfile(),
			    fmemopen(NULL, 100, "w+"),
			    fopencookie(NULL, "w", (cookie_io_functions_t){ 0 }),
			    NULL };

	ungetc(fgetc(streams[0]) + 1, streams[0]);
	fputs("text", streams[2]);
	puts("text");
	for (size_t i = 0; streams[i]; i++)
		RELEASE(fclose(streams[i]));
}

static void use_memory_streams(void)
{
	static char *closed, *open;
	static size_t size;
	FILE *stream = open_memstream(&closed, &size);

	fputs("text", stream);
	fclose(stream);
	stream = open_memstream(&open, &size);
	fprintf(stream, "%20000d", 1);
	RELEASE(fclose(stream));
	RELEASE(free(open));
	RELEASE(free(closed));
}

static __attribute__((format(printf, 1, 2))) char *print(const char *format, ...)
{
	va_list arguments;
	char *result;

	va_start(arguments, format);
	if (vasprintf(&result, format, arguments) < 0)
		abort();
	va_end(arguments);
	return result;
}

static void use_strings(void)
{
	FILE *file = fmemopen((char *)"line\n", 5, "r");
	void *blocks[16] = { strdup("text"),	       strndup("text", 2),	    wcsdup(L"text"),
			     realpath("/etc/.", NULL), canonicalize_file_name("/"), getcwd(NULL, 0),
			     get_current_dir_name(),   reallocarray(NULL, 3, 5) };

	setlocale(LC_ALL, "C.UTF-8");
	blocks[8] = print("%500d %ls %m", 1, L"\351");
	if (asprintf((char **)&blocks[9], "%d", 1) < 0 ||
	    getline((char **)&blocks[10], &(size_t){ 0 }, file) < 0 ||
	    sscanf("word", "%ms", (char **)&blocks[11]) != 1)
		abort();
	argz_create_sep("a:b", ':', (char **)&blocks[12], &(size_t){ 0 });
	envz_add((char **)&blocks[13], &(size_t){ 0 }, "name", "value");
	fclose(file);
	for (size_t i = 0; i < sizeof(blocks) / sizeof(*blocks); i++)
		RELEASE(free(blocks[i]));
}

static void use_directories(void)
{
	DIR *by_name = opendir("/"), *by_descriptor = fdopendir(open("/", O_RDONLY));
	FTS *tree = fts_open((char *[]){ (char *)"/etc/skel", NULL }, FTS_PHYSICAL, NULL);
	struct dirent **entries;
	int count = scandir("/", &entries, NULL, alphasort);

	fts_read(tree);
	fts_read(tree);
	while (count-- > 0)
		RELEASE(free(entries[count]));
	RELEASE(free(entries));
	RELEASE(fts_close(tree));
	RELEASE(closedir(by_name));
	RELEASE(closedir(by_descriptor));
}

static void use_patterns(void)
{
	regex_t expression;
	wordexp_t words;
	glob_t paths;

	setlocale(LC_ALL, "C.UTF-8");
	glob("{~root,/etc/pass*}", GLOB_TILDE | GLOB_BRACE, NULL, &paths);
	wordexp("~root a ${SHOP=b}", &words, 0);
	regcomp(&expression, "(a|[[:digit:]])+\303\251", REG_EXTENDED);
	(void)regexec(&expression, "a1\303\251", 0, NULL, 0);
	RELEASE(globfree(&paths));
	RELEASE(wordfree(&words));
	RELEASE(regfree(&expression));
}

static int compare(const void *one, const void *other)
{
	return strcmp(one, other);
}

static void use_containers(void)
{
	struct hsearch_data table = { 0 };
	struct obstack stack;
	void *tree = NULL;

	tsearch("key", &tree, compare);
	hcreate_r(10, &table);
	obstack_init(&stack);
	obstack_printf(&stack, "%10000d", 1);
	RELEASE(tdelete("key", &tree, compare));
	RELEASE(hdestroy_r(&table));
	if (!leaks)
		obstack_free(&stack, NULL);
}

static void leave_remnants(void)
{
	gid_t groups[64];

	getpwnam("no such user");
	getgrouplist("root", 0, groups, &(int){ 64 });
	getpwent();
	strerror(12345);
	(void)strsignal(SIGRTMIN + 1);
	for (int i = 0; i < 100; i++)
		at_quick_exit(do_nothing);
	fclose(fopen("/dev/null", "w,ccs=UTF-16"));
	dlclose(dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL));
}

int main(int argc, char **argv)
{
	static void (*const uses[])(void) = {
		use_time_zones,	    use_users,	   use_network_names,  use_addresses,
		use_interfaces,	    use_iconv,	   use_locale_objects, use_locale,
		use_messages,	    use_dlopen,	   use_dlerror,	       use_threads,
		use_attributes,	    use_backtrace, use_handlers,       use_environment,
		use_static_results, use_streams,   use_memory_streams, use_strings,
		use_directories,    use_patterns,  use_containers,
	};

	leaks = strcmp(argv[argc - 1], "leak") == 0;
	if (strcmp(argv[argc - 1], "remnants") == 0) {
		leave_remnants();
		return 0;
	}
	for (size_t i = 0; i < sizeof(uses) / sizeof(*uses); i++)
		uses[i]();
	return 0;
}
