// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Files and folders. An error ends the command, unless it is in a student's file. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lab.h"

/* Kbuild cannot work in a path that has one of these. */
#define KBUILD_UNSAFE " \t\n:,=;&()#%$'\"\\"

char *file_read(const char *path)
{
	char *contents = text_of_file(path, SOURCE_MAX, NULL);

	if (!contents)
		error(EXIT_UNGRADED, errno, "cannot read %s", path);
	return contents;
}

/* On failure, returns NULL and sets *@problem. Links are refused: they could lead anywhere. */
char *file_read_submitted(const char *folder, const char *name, const char **problem)
{
	int fd = open(text("%s/%s", folder, name), O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char *contents = NULL;
	struct stat status;

	*problem = NULL;
	if (fd < 0 || fstat(fd, &status))
		*problem = errno == ENOENT ? "is missing" : text("cannot be read: %m");
	else if (!S_ISREG(status.st_mode))
		*problem = "must be a plain file, not a link or a folder";
	else
		contents = text_of_source(text("/proc/self/fd/%d", fd), problem);

	if (fd >= 0)
		close(fd);
	return contents;
}

void file_write(const char *path, const char *contents)
{
	FILE *file = fopen(path, "we");

	if (!file || fputs(contents, file) < 0 || fclose(file))
		error(EXIT_UNGRADED, errno, "cannot write %s", path);
}

void folder_make(const char *path)
{
	if (mkdir(path, 0777) && errno != EEXIST)
		error(EXIT_UNGRADED, errno, "cannot make the folder %s", path);
}

static char *scratch;
static pid_t scratch_owner;

static void remove_scratch(void)
{
	if (getpid() == scratch_owner)
		folder_remove(scratch);
}

/* A private folder, which is removed when the command ends. */
const char *folder_scratch(void)
{
	const char *parent = getenv("TMPDIR");

	if (scratch)
		return scratch;
	if (!parent || *parent != '/' || strpbrk(parent, KBUILD_UNSAFE))
		parent = "/tmp";
	scratch = text("%s/tutex-lab.XXXXXX", parent);
	if (!mkdtemp(scratch))
		error(EXIT_UNGRADED, errno, "cannot make a folder in %s", parent);
	scratch_owner = getpid();
	atexit(remove_scratch);
	return scratch;
}
