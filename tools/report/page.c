// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Write the page: the viewer, d3, and the packed recording. */
#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../lib/text.h"
#include "report.h"

#define D3_MAX (16 << 20)

/* What tools/report/bundle makes of page/. */
extern const char viewer_html[];
asm(".pushsection .rodata; viewer_html: .incbin \"viewer.html\"; .byte 0; .popsection");

/* Escape '<', so that no name can close the surrounding script element. */
static int put_json(const char *json, size_t size, void *page)
{
	for (size_t i = 0; i < size; i++) {
		if (json[i] == '<')
			fputs("\\u003c", page);
		else
			putc(json[i], page);
	}
	return 0;
}

static void put_recording(FILE *page, const struct packed_recording *recording)
{
	const char *separator = "";

	fputs("{\"metadata\":", page);
	json_dump_callback(recording->metadata, put_json, page, JSON_COMPACT);
	fputs(",\n\"shapes\":[", page);
	for (void *shape = json_object_iter(recording->shapes); shape;
	     shape = json_object_iter_next(recording->shapes, shape)) {
		fputs(separator, page);
		put_json(json_object_iter_key(shape), json_object_iter_key_len(shape), page);
		separator = ",\n";
	}
	fputs("],\n\"events\":[", page);
	fwrite(recording->events, 1, recording->events_size, page);
	fputs("]}", page);
}

/* Returns 0, or -1 with errno set. */
static int put_page(const char *path, const char *mode, const char *d3,
		    const struct packed_recording *recording)
{
	FILE *page = fopen(path, mode);
	int failed;

	if (!page)
		return -1;
	fprintf(page, "%s<script>%s</script>\n", viewer_html, d3);
	fputs("<script type=\"application/json\" id=\"recording\">", page);
	put_recording(page, recording);
	fputs("</script>\n", page);
	failed = ferror(page);
	return fclose(page) || failed ? -1 : 0;
}

static int replace_page(const char *path, const char *d3, const struct packed_recording *recording)
{
	char *temporary = text("%s.%d.part", path, getpid());
	int result = put_page(temporary, "wxe", d3, recording) ?: rename(temporary, path);
	int cause = errno;

	if (result && cause != EEXIST)
		unlink(temporary);
	free(temporary);
	errno = cause;
	return result;
}

void report_write(const char *path, const char *d3_path, const struct packed_recording *recording)
{
	char *resolved = realpath(path, NULL), *d3 = text_of_file(d3_path, D3_MAX, NULL);
	const char *target = resolved ?: path;
	struct stat old;
	int result;

	if (!d3 || !*d3 || strlen(d3) == D3_MAX)
		error(EXIT_FAILURE, d3 ? 0 : errno,
		      "the page needs d3 (install node-d3, or use --d3): cannot read %s", d3_path);

	/* Write directly to a pipe, a device, or a link such as /dev/stdout: never replace it. */
	if (!lstat(target, &old) && !S_ISREG(old.st_mode))
		result = put_page(target, "we", d3, recording);
	else
		result = replace_page(target, d3, recording);
	if (result)
		error(EXIT_FAILURE, errno, "cannot write %s", path);
	free(resolved);
	free(d3);
}
