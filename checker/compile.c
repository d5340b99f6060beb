// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Build the explorer: compile the file under test, check what it uses, and link the runtime. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

#define LOG_MAX 8192
#define COMPILE_SECONDS 20

#define ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const struct check_options *options;
static const char *runtime, *source;
static bool is_clang;

static const char *find_runtime(void)
{
	const char *folder = text("%s/lib/tutex/check", command_prefix());

	if (access(text("%s/explorer.o", folder), R_OK))
		command_fail("%s is missing: build or install tutex again", folder);
	return folder;
}

static const char *read_source(void)
{
	const char *contents = NULL, *problem = "is not a regular file";
	struct stat status;

	if (stat(options->file, &status) || S_ISREG(status.st_mode))
		contents = text_of_source(options->file, &problem);
	if (!contents)
		verdict_unchecked("unreadable", text("it %s", problem), NULL);
	return contents;
}

/* Copy the file and append @ending. #line keeps the original name and line numbers. */
static const char *write_copy(const char *ending)
{
	const char *path = scratch_path("tutex-check-copy.c");
	FILE *copy = fopen(path, "we");

	if (copy) {
		fputs("#line 1 \"", copy);
		for (const unsigned char *c = (const void *)options->file; *c; c++)
			fprintf(copy, *c < ' ' || strchr("\"\\", *c) ? "\\%03o" : "%c", *c);
		fprintf(copy, "\"\n%s\n\n#line 1 \"<tutex check>\"\n%s\n", source, ending);
	}
	if (!copy || fclose(copy))
		command_fail("cannot write %s: %m", path);
	return path;
}

/* Remove the scratch folder's name, which differs in every run. */
static char *compiler_log(void)
{
	return text_without(text_of_file(scratch_path("log"), LOG_MAX, NULL) ?: "",
			    scratch_path(""));
}

/* Run the compiler on the arguments of each of @lists. */
static bool run_compiler(const char *const *const lists[])
{
	const char *compiler = getenv("CC");
	const char *argv[COMPILER_ARGS_MAX + 64] = { compiler && *compiler ? compiler : "cc" };
	size_t count = 1;
	int status;

	for (; *lists; lists++)
		for (const char *const *arg = *lists; *arg; arg++)
			argv[count++] = *arg;

	status = run_limited(argv, scratch_path("log"), COMPILE_SECONDS);
	if (status == CHILD_TOO_SLOW)
		verdict_unchecked("compile", "the compiler did not finish in time", NULL);
	return !status;
}

#define RUN_COMPILER(...) run_compiler((const char *const *const[]){ __VA_ARGS__, NULL })

static bool compiles_with(const char *ending)
{
	/* At -O0 every access in the source is really made, and has its own line number. */
	const char *const *common =
		ARGS("-std=gnu11", "-O0", "-gdwarf-4", "-fsanitize=thread",
		     "-fsanitize-coverage=trace-pc", "-fno-builtin", "-U_FORTIFY_SOURCE",
		     "-D_GNU_SOURCE=", "-DTUTEX_INSTRUMENTED", "-Dmain=__check_unused_main",
		     "-Werror=implicit-function-declaration", "-Werror=int-conversion");
	const char *const *gcc = ARGS("--param=tsan-distinguish-volatile=1", "-Wno-tsan",
				      "-fmax-errors=5");
	const char *const *clang = ARGS("-mllvm", "-tsan-distinguish-volatile", "-mllvm",
					"-tsan-instrument-read-before-write", "-ferror-limit=5");

	return RUN_COMPILER(common, is_clang ? clang : gcc, options->compiler_args,
			    ARGS("-iquote", dirname(text("%s", options->file)), "-I",
				 text("%s/include", runtime), "-idirafter", text("%s/..", runtime),
				 "-include", text("%s/prelude.h", runtime), "-S", "-o",
				 scratch_path("raw.s"), write_copy(ending)));
}

#define HAS_SIGNATURE(name) \
	"_Static_assert(_Generic(&" #name ", void (*)(struct lock *): 1, default: 0), \"\");"

#define SUBJECT             \
	HAS_SIGNATURE(lock) \
	HAS_SIGNATURE(unlock) "\n#define CHECK_DEFINE_SUBJECT\n#include <check/subject.h>"

static void __attribute__((noreturn)) explain_compile_error(void)
{
	static const char *const needs[][2] = {
		{ "char __check_probe[sizeof(struct lock)];", "struct lock" },
		{ HAS_SIGNATURE(lock), "void lock(struct lock *)" },
		{ HAS_SIGNATURE(unlock), "void unlock(struct lock *)" },
	};
	const char *log = compiler_log();

	if (!compiles_with(""))
		verdict_unchecked("compile", "it does not compile", compiler_log());
	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (!compiles_with(needs[i][0]))
			verdict_unchecked("interface", text("it must define %s", needs[i][1]),
					  NULL);
	verdict_unchecked("compile", "it does not compile", log);
}

/* Returns the program's path. */
const char *compile_explorer(struct check_options *given)
{
	const char *assembly = scratch_path("lock.s"), *object = scratch_path("lock.o");
	const char *program = scratch_path("explorer");

	options = given;
	source = read_source();
	runtime = find_runtime();
	if (!RUN_COMPILER(ARGS("--version")))
		verdict_unchecked("system",
				  "there is no C compiler: install gcc or clang, or set CC",
				  compiler_log());
	is_clang = strstr(compiler_log(), "clang");

	if (!compiles_with(SUBJECT))
		explain_compile_error();
	filter_assembly(scratch_path("raw.s"), assembly);

	/* Link the file alone first, so that --wrap redirects only its own calls. */
	if (!RUN_COMPILER(ARGS("-r", "-nostdlib", wrap_option(), "-o", object, assembly)))
		verdict_unchecked("compile", "it does not assemble", compiler_log());
	given->request.symmetric = check_calls(object);

	/* At a fixed address, so that even a hash of a pointer is the same in every run. */
	if (!RUN_COMPILER(ARGS(
		    "-no-pie", "-pthread", "-o", program, object, text("%s/explorer.o", runtime),
		    text("%s/libtutex.a", runtime),
		    "-Wl,-z,now,--wrap=tutex_syscall,--wrap=tutex_die,--wrap=mmap",
		    "-Wl,--wrap=clock_gettime,--wrap=sched_getaffinity,--wrap=tutex_pause_for")))
		verdict_unchecked("compile", "it does not link", compiler_log());
	return program;
}
