// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Refuse code that the explorer cannot observe, since it could make the verdict wrong. */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

/* runtime/ replaces each of these with a function named __wrap_NAME. */
static const char modelled[] =
	"__assert_fail abort aligned_alloc calloc clock clock_gettime exit free gettid "
	"gettimeofday malloc memcpy memmove memset nanosleep posix_memalign "
	"pthread_cond_broadcast pthread_cond_signal pthread_cond_wait pthread_create "
	"pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock rand random "
	"sched_getaffinity sched_yield sleep syscall sysconf thrd_create thrd_sleep thrd_yield "
	"time timespec_get usleep";

/* These do nothing that another thread could see. */
static const char harmless[] =
	"_GLOBAL_OFFSET_TABLE_ __check_weak_fails __errno_location __sanitizer_cov_trace_pc "
	"__stack_chk_fail __stack_chk_guard __tls_get_addr abs atoi atol check_thread fflush "
	"fprintf fputc fputs fwrite getpid labs llabs perror printf pthread_equal pthread_join "
	"pthread_self putchar puts srand srandom stderr stdout strcmp strerror strlen strtol "
	"strtoul thrd_current thrd_join";

/* With any of these, a thread can find out which thread it is. */
static const char identifying[] =
	"check_thread pthread_self thrd_current __wrap_gettid __wrap_syscall "
	"__wrap_rand __wrap_random";

static const char pauses[] = "pause nop rep yield isb";
static const char unobservable[] =
	"mfence dmb dsb rdtsc rdtscp"; /* what intrinsics can compile to */

#define REFUSE(...) verdict_unchecked("unsupported", text(__VA_ARGS__), NULL)

static bool listed(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = list; length && (at = strstr(at, word)); at++)
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

const char *wrap_option(void)
{
	char *names = text("%s", modelled);
	const char *option = "-Wl";

	while (names)
		option = text("%s,--wrap=%s", option, strsep(&names, " "));
	return option;
}

/* Assembly */

static _Noreturn void refuse_instruction(const char *name)
{
	REFUSE("the checker cannot see what the instruction '%s' does: use <stdatomic.h>", name);
}

/* True if @line is to be kept. A pause is not, since it would only slow the search. */
static bool filter_line(char *line, bool *in_inline_asm)
{
	char *word = strtok(line, " \t\n;");

	if (!word)
		return true;
	if (listed("#APP //APP #NO_APP //NO_APP", word))
		*in_inline_asm = !strstr(word, "NO_");
	if (strchr("#/.", *word))
		return true;
	if (listed(unobservable, word))
		refuse_instruction(word);
	if (!*in_inline_asm)
		return strcmp(word, "pause") != 0;

	for (; word && !strchr("#/", *word); word = strtok(NULL, " \t\n;"))
		if (!listed(pauses, word) && strcmp(word, "sy") != 0)
			refuse_instruction(word);
	return false;
}

void filter_assembly(const char *from, const char *to)
{
	FILE *in = fopen(from, "re"), *out = fopen(to, "we");
	bool in_inline_asm = false;
	char *line = NULL;
	size_t size;

	while (in && out && getline(&line, &size, in) > 0) {
		char *copy = text("%s", line);

		if (filter_line(copy, &in_inline_asm))
			fputs(line, out);
		free(copy);
	}
	free(line);
	if (!in || !out || fclose(in) || fclose(out))
		command_fail("cannot write %s: %m", to);
}

/* Calls */

static void check_call(const char *name, bool weak)
{
	if (listed("lock unlock", name))
		verdict_unchecked("interface", text("it must define void %s(struct lock *)", name),
				  NULL);

	if (starts_with(name, "__tsan_atomic128") || starts_with(name, "__atomic_"))
		REFUSE("it uses an atomic of more than 8 bytes, or a misaligned one, which the checker does not model");
	if ((starts_with(name, "tutex_fiber") && !weak) ||
	    !(starts_with(name, "__tsan_") || starts_with(name, "__wrap_") ||
	      starts_with(name, "tutex_") || listed(harmless, name)))
		REFUSE("it uses %s, which it does not define and the checker does not model", name);
}

/* Check the object's undefined symbols. Returns true if all threads run identical code. */
bool check_calls(const char *object)
{
	int fd = open(object, O_RDONLY | O_CLOEXEC);
	Elf_Scn *section = NULL;
	bool symmetric = true;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!elf)
		command_fail("cannot read %s: %s", object, elf_errmsg(-1));

	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
			continue;
		for (int i = 1; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			if (symbol.st_shndx != SHN_UNDEF || !name || listed(modelled, name))
				continue;
			check_call(name, GELF_ST_BIND(symbol.st_info) == STB_WEAK);
			symmetric = symmetric && !listed(identifying, name);
		}
	}
	elf_end(elf);
	close(fd);
	return symmetric;
}
