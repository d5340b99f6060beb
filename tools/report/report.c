// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex report: turn a recording into a page. */
#include <errno.h>
#include <error.h>
#include <stdlib.h>

#include "../lib/command.h"
#include "../lib/output.h"
#include "report.h"

#define DEBIAN_D3 "/usr/share/nodejs/d3/dist/d3.min.js"

enum {
	OPTION_D3 = 256
};

struct paths {
	const char *recording;
	const char *page;
	const char *d3;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct paths *paths = state->input;

	switch (key) {
	case 'o':
		paths->page = arg;
		return 0;
	case OPTION_D3:
		paths->d3 = arg;
		return 0;
	case ARGP_KEY_ARG:
		if (paths->recording)
			argp_error(state, "name one recording only");
		paths->recording = arg;
		return 0;
	case ARGP_KEY_END:
		if (!paths->recording)
			argp_error(state, "name a recording");
		if (!paths->page || !*paths->page)
			argp_error(state, "name the page to write, with -o");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int report_main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ "output", 'o', "PAGE", .doc = "The HTML file to write" },
		{ "d3", OPTION_D3, "SCRIPT",
		  .doc = "Version 5 of d3, for the page to draw with (" DEBIAN_D3 ")" },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "FILE -o PAGE",
		.doc = "Turn a recording into one HTML page, which works offline.\v"
		       "FILE comes from 'tutex record' or 'tutex check'.",
	};
	struct packed_recording recording = { 0 };
	struct paths paths = { .d3 = DEBIAN_D3 };
	FILE *file;

	argp_parse(&argp, argc, argv, 0, NULL, &paths);
	file = fopen(paths.recording, "re");
	if (!file)
		error(EXIT_FAILURE, errno, "cannot open %s", paths.recording);
	if (is_same_file(fileno(file), paths.page))
		error(EXIT_USAGE, 0, "%s is the recording itself: give the page another name",
		      paths.page);

	report_read(file, paths.recording, &recording);
	fclose(file);
	report_write(paths.page, paths.d3, &recording);

	json_decref(recording.metadata);
	json_decref(recording.shapes);
	free(recording.events);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("report", report_main, "Turn a recording into an HTML page")
