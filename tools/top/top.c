// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex top: who waits in the module's tables, live. */
#include <error.h>
#include <unistd.h>

#include "top.h"

enum {
	OPTION_ONCE = 256,
	OPTION_DELAY
};

struct options {
	bool once;
	long delay_ms;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == OPTION_ONCE)
		options->once = true;
	else if (key == OPTION_DELAY)
		options->delay_ms = command_number(state, "--delay", arg, 10, 3600000);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static void print_plain(view_fn *view, const struct sample *sample)
{
	char *text = render(view, sample);

	for (const char *c = text; *c; c++)
		if (!is_style(*c))
			putchar(*c);
	free(text);
}

/* Rates take two samples. */
static void print_once(struct sample *sample, long delay_ms)
{
	nanosleep(&(struct timespec){ delay_ms / 1000, delay_ms % 1000 * 1000000 }, NULL);
	sample_take(sample);
	print_plain(write_summary, sample);
	putchar('\n');
	print_plain(write_everything, sample);
}

static int top_main(int argc, char **argv)
{
	static const struct argp_option known[] = {
		{ "once", OPTION_ONCE, .doc = "Print it all once, as plain text" },
		{ "delay", OPTION_DELAY, "MS",
		  .doc = "Time between refreshes, over which rates are taken (default 1000)" },
		{ 0 },
	};
	static const struct argp argp = {
		.options = known,
		.parser = parse_option,
		.doc = "Show who waits on which word, the futex table's chains and the semaphore "
		       "table's treaps. Needs the module, and root.\v"
		       "Keys: 1 to 4 or Tab choose a view; arrows, Page Up, Page Down, Home and End "
		       "scroll; p pauses; q quits.",
	};
	struct options options = { .delay_ms = 1000 };
	struct sample sample = { 0 };

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	command_need_module();
	sample_take(&sample);

	if (options.once)
		print_once(&sample, options.delay_ms);
	else if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		screen_run(&sample, options.delay_ms * MILLISECOND);
	else
		error(EXIT_FAILURE, 0, "this needs a terminal: use --once for plain text");
	snapshot_free(&sample.snapshot);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("top", top_main, "Watch who waits in the module's tables")
