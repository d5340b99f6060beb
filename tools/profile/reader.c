// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../channel.h"
#include "../command.h"
#include "../run/run.h"
#include "reader.h"

static struct ledger *ledger;
static struct stat programs_outputs[2];

static error_t parse_program(int key, char *arg, struct argp_state *state)
{
	if (key == ARGP_KEY_NO_ARGS)
		argp_error(state, "which program?");
	if (key != ARGP_KEY_ARGS)
		return ARGP_ERR_UNKNOWN;

	*(char ***)state->input = &state->argv[state->next];
	return 0;
}

static const struct argp program = {
	.parser = parse_program,
	.args_doc = "[--] PROGRAM [ARGUMENT...]",
};

const struct argp_child program_argp[] = { { .argp = &program }, { 0 } };

struct ledger *reader_open(const char *variable)
{
	fstat(STDOUT_FILENO, &programs_outputs[0]);
	fstat(STDERR_FILENO, &programs_outputs[1]);
	run_set_variable("TUTEX_BACKEND", command_backend());
	ledger = channel_create(variable, LEDGER_MEMFD, sizeof(*ledger));
	if (!ledger)
		error(EXIT_OURS, errno, "cannot share memory with the program");
	return ledger;
}

const struct record *reader_record(uint32_t number, enum record_type type)
{
	const uint64_t room = sizeof(ledger->words) - sizeof(struct record);
	uint64_t start = (uint64_t)(number - 1) * sizeof(uint64_t);
	const struct record *record;

	if (start > room)
		return NULL;
	record = ledger_record(ledger, number);
	return record->type == type && start + record->size <= room ? record : NULL;
}

uint32_t reader_next(uint32_t *slot)
{
	uint32_t number = 0;

	while (!number && *slot < LEDGER_SLOTS)
		number = __atomic_load_n(&ledger->slots[(*slot)++], __ATOMIC_ACQUIRE);
	return number;
}

bool reader_never_ran(int status)
{
	return !ledger->saw_a_lock && WIFEXITED(status) &&
	       (WEXITSTATUS(status) == EXIT_CANNOT_RUN || WEXITSTATUS(status) == EXIT_NOT_FOUND);
}

void reader_print_caveats(FILE *out, const char *command)
{
	static const struct {
		unsigned int number;
		const char *text;
	} limits[LIMITS] = {
		[LIMIT_LEDGER] = { LEDGER_RECORDS,
				   "records, or 128 MiB of them; new stacks are missing" },
		[LIMIT_SITES] = { LEDGER_RECORDS / 2,
				  "records; later waits are not split by lock" },
		[LIMIT_FRAMES] = { STACK_FRAMES_MAX, "frames; some stacks lack their outer calls" },
		[LIMIT_TASKS] = { TASKS_MAX, "threads and fibers; the others were not watched" },
		[LIMIT_CONTENDED] = { BUCKET_CROWDS,
				      "contended locks with one hash; some unlocks were not charged" },
		[LIMIT_HELD] = { HELD_MAX, "locks held at once; the others were not checked" },
		[LIMIT_GRAPH] = { GRAPH_LOCKS_MAX,
				  "locks, or twice as many orders; the others were not checked" },
	};

	for (int limit = 0; limit < LIMIT_FORK; limit++) {
		if (ledger->limits & 1U << limit)
			fprintf(out, "Limit reached: %u %s.\n", limits[limit].number,
				limits[limit].text);
	}
	if (ledger->limits & 1U << LIMIT_FORK)
		fputs("A fork() came as an order was being noted, so that child began with no orders or ranks.\n",
		      out);
	if (!ledger->saw_a_lock)
		fprintf(out,
			"No lock was seen. If the program does not use libtutex, try: %s -- tutex run -- PROGRAM\n",
			command);
}

FILE *output_open(const char *path)
{
	int opened = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	int fd = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (fd < 0)
		error(EXIT_OURS, errno, "cannot write %s", path);
	close(opened);
	return need_memory(fdopen(fd, "a"));
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* By way of /dev/stdout, it may hold what the program has written. */
void output_empty(FILE *out)
{
	struct stat file;

	if (!fstat(fileno(out), &file) && S_ISREG(file.st_mode) &&
	    !is_same_file(&file, &programs_outputs[0]) &&
	    !is_same_file(&file, &programs_outputs[1]) && ftruncate(fileno(out), 0))
		error(EXIT_OURS, errno, "cannot empty an output file");
}

void output_close(FILE *out, const char *path)
{
	if (out != stderr && (ferror(out) || fclose(out)))
		error(EXIT_OURS, errno, "cannot write %s", path);
}

void *need_memory(void *memory)
{
	if (!memory)
		error(EXIT_OURS, ENOMEM, "cannot make the report");
	return memory;
}
