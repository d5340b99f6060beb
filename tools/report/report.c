// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex report: turn a recording into a page, or into a summary for the terminal. */
#include <errno.h>
#include <error.h>
#include <stdlib.h>

#include "../lib/command.h"
#include "../lib/output.h"
#include "findings.h"
#include "report.h"

#define DEBIAN_D3 "/usr/share/nodejs/d3/dist/d3.min.js"

enum {
	OPTION_D3 = 256,
	OPTION_TEXT
};

struct options {
	const char *recording;
	const char *page;
	const char *d3;
	bool as_text;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case 'o':
		options->page = arg;
		return 0;
	case OPTION_D3:
		options->d3 = arg;
		return 0;
	case OPTION_TEXT:
		options->as_text = true;
		return 0;
	case ARGP_KEY_ARG:
		if (options->recording)
			argp_error(state, "name one recording only");
		options->recording = arg;
		return 0;
	case ARGP_KEY_END:
		if (!options->recording)
			argp_error(state, "name a recording");
		if (options->page ? !*options->page : !options->as_text)
			argp_error(state, "name the page to write, with -o, or use --text");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int report_main(int argc, char **argv)
{
	static const struct argp_option known[] = {
		{ "output", 'o', "PAGE", .doc = "The HTML file to write" },
		{ "text", OPTION_TEXT,
		  .doc = "Print the deadlocks, the contention and the idle waits" },
		{ "d3", OPTION_D3, "SCRIPT",
		  .doc = "Version 5 of d3, for the page to draw with (" DEBIAN_D3 ")" },
		{ 0 },
	};
	static const struct argp argp = {
		.options = known,
		.parser = parse_option,
		.args_doc = "FILE -o PAGE\nFILE --text",
		.doc = "Turn a recording into one HTML page, which works offline, or into text.\v"
		       "FILE comes from 'tutex record' or 'tutex check'.",
	};
	struct packed_recording recording = { 0 };
	struct options options = { .d3 = DEBIAN_D3 };
	FILE *file;

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	file = fopen(options.recording, "re");
	if (!file)
		error(EXIT_FAILURE, errno, "cannot open %s", options.recording);
	if (options.page && is_same_file(fileno(file), options.page))
		error(EXIT_USAGE, 0, "%s is the recording itself: give the page another name",
		      options.page);

	report_read(file, options.recording, options.page, &recording);
	fclose(file);
	if (options.page)
		report_write(options.page, options.d3, &recording);
	if (options.as_text)
		findings_print(stdout, recording.metadata);

	json_decref(recording.metadata);
	json_decref(recording.shapes);
	free(recording.events);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("report", report_main, "Turn a recording into an HTML page, or into text")
