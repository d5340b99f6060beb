// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Inline assembly, which ThreadSanitizer does not instrument. A pause is removed. An x86 instruction
 * that uses memory gets a call to the explorer before it. Anything else is refused.
 */
#include <ctype.h>
#include <stdlib.h>

#include "check.h"

static const char pauses[] = "pause nop rep yield isb";
static const char unobservable[] = "dmb dsb rdtsc rdtscp"; /* what intrinsics can compile to */

/* These may also have a suffix for their size. */
static const char updates[] = "xchg cmpxchg xadd add sub inc dec and or xor not neg";
static const char register_only[] = "cmp test sete setz setne setnz movzb movzbl";

static _Noreturn void refuse_instruction(const char *name)
{
	REFUSE("the checker cannot see what the instruction '%s' does: use <stdatomic.h>", name);
}

static bool is_one(const char *list, const char *name)
{
	int length = (int)strlen(name);

	return listed(list, name) ||
	       (strchr("bwlq", name[length - 1]) && listed(list, text("%.*s", length - 1, name)));
}

/* Split off the first of *@operands. Commas in parentheses are part of an address. */
static char *next_operand(char **operands)
{
	char *operand = *operands + strspn(*operands, " \t"), *end = operand;

	for (bool inside = false; *end && (inside || *end != ','); end++)
		inside = *end == '(' || (inside && *end != ')');
	*operands = *end ? end + 1 : end;
	while (end > operand && isspace((unsigned char)end[-1]))
		end--;
	return text("%.*s", (int)(end - operand), operand);
}

static bool is_memory(const char *operand)
{
	return *operand && *operand != '$' && (*operand != '%' || strchr(operand, ':'));
}

static unsigned int register_size(const char *name)
{
	char last = name[strlen(name) - 1];

	if (last == 'l' || last == 'h' || last == 'b')
		return 1;
	if (name[1] == 'e' || last == 'd')
		return 4;
	return name[1] == 'r' && last != 'w' ? 8 : 2;
}

/* From the register, if @other is one, and otherwise from the suffix. */
static unsigned int operand_size(const char *name, const char *other)
{
	static const char suffixes[] = "bwlq";
	const char *suffix = strchr(suffixes, name[strlen(name) - 1]);

	if (*other == '%')
		return register_size(other);
	return suffix ? 1U << (suffix - suffixes) : 4;
}

/* The call must leave every register, the flags and the red zone as they are. */
static void write_hook(FILE *out, enum instruction kind, const char *memory, unsigned int size)
{
	fprintf(out,
		"lea -128(%%rsp), %%rsp; push %%rdi; push %%rsi; push %%rdx\n"
		"lea %s, %%rdi; mov $%d, %%esi; mov $%u, %%edx; call __check_instruction\n"
		"pop %%rdx; pop %%rsi; pop %%rdi; lea 128(%%rsp), %%rsp\n",
		memory, kind, size);
}

static void hook_instruction(FILE *out, const char *name, char *operands, bool locked)
{
	const char *first = next_operand(&operands), *second = next_operand(&operands);
	const char *memory = is_memory(first) ? first : second;
	unsigned int size = operand_size(name, memory == first ? second : first);
	bool atomic = is_one("xchg", name) || (locked && is_one(updates, name));
	bool on_stack = strstr(memory, "%rsp"), addressable = !on_stack && !strchr(memory, ':');

	if (!is_memory(memory)) {
		if (!is_one(updates, name) && !is_one("mov", name) && !is_one(register_only, name))
			refuse_instruction(name);
	} else if (atomic && on_stack) {
		/* "lock addl $0, (%rsp)" is a fence. */
		write_hook(out, INSTRUCTION_BARRIER, "0", 0);
	} else if (atomic && addressable) {
		write_hook(out, INSTRUCTION_BARRIER, memory, size);
	} else if (is_one("mov", name) && addressable) {
		write_hook(out, memory == first ? INSTRUCTION_LOAD : INSTRUCTION_STORE, memory,
			   size);
	} else if (!starts_with(name, "set") || !is_one(register_only, name)) {
		refuse_instruction(name);
	}
}

/* The explorer has one real thread, so the prefix "lock" is not needed. */
static void filter_statement(FILE *out, char *statement, bool in_inline_asm)
{
	static bool locked;
	char *operands = statement + strspn(statement, " \t");
	const char *name = strsep(&operands, " \t");

	operands = operands ?: "";
	if (!*name || listed(pauses, name))
		return;
	if (!strcmp(name, "lock")) {
		locked = true;
		filter_statement(out, text("%s", operands), in_inline_asm);
		return;
	}

	if (listed(unobservable, name))
		refuse_instruction(name);
	if (!strcmp(name, "mfence"))
		write_hook(out, INSTRUCTION_BARRIER, "0", 0);
	else if (in_inline_asm && IS_X86)
		hook_instruction(out, name, operands, locked);
	else if (in_inline_asm)
		refuse_instruction(name);
	fprintf(out, "%s %s\n", name, operands);
	locked = false;
}

static void filter_line(FILE *out, char *line, bool *in_inline_asm)
{
	char *start = line + strspn(line, " \t");
	char *word = text("%.*s", (int)strcspn(start, " \t\n;"), start);

	if (listed("#APP //APP #NO_APP //NO_APP", word))
		*in_inline_asm = !strstr(word, "NO_");

	if ((*word && strchr("#/.", *word)) ||
	    !(*in_inline_asm || listed(unobservable, word) || listed("pause mfence", word))) {
		fputs(line, out);
	} else {
		start[strcspn(start, IS_X86 ? "#\n" : "/\n")] = '\0';
		while (start)
			filter_statement(out, strsep(&start, ";"), *in_inline_asm);
	}
	free(word);
}

void filter_assembly(const char *from, const char *to)
{
	FILE *in = fopen(from, "re"), *out = fopen(to, "we");
	bool in_inline_asm = false;
	char *line = NULL;
	size_t size;

	while (in && out && getline(&line, &size, in) > 0)
		filter_line(out, line, &in_inline_asm);
	free(line);
	if (!in || !out || fclose(in) || fclose(out))
		command_fail("cannot write %s: %m", to);
}
