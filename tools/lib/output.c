// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "output.h"

bool is_same_file(int fd, const char *path)
{
	struct stat one, other;

	return !fstat(fd, &one) && !stat(path, &other) && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}

struct output output_open(const char *path)
{
	const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
	struct output output = { .file = stderr, .path = path };
	struct stat file;
	int fd;

	if (!path)
		return output;

	fd = open(path, flags | O_EXCL, 0666);
	output.created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, flags, 0666);
	fd = command_keep_clear_of_streams(fd);
	if (fd < 0 || fstat(fd, &file))
		command_fail("cannot write %s: %m", path);

	/* A path such as /dev/stdout also receives the program's output, so do not truncate it. */
	output.has_old_result = S_ISREG(file.st_mode) && !is_same_file(STDOUT_FILENO, path) &&
				!is_same_file(STDERR_FILENO, path);
	output.file = need_memory(fdopen(fd, "a"));
	return output;
}

void output_empty(struct output *output)
{
	if (output->has_old_result && ftruncate(fileno(output->file), 0))
		command_fail("cannot write %s: %m", output->path);
	output->has_old_result = false;
}

void output_close(struct output *output)
{
	if (output->path && (ferror(output->file) || fclose(output->file)))
		command_fail("cannot write %s: %m", output->path);
}

void output_abandon(struct output *output)
{
	if (output->created)
		unlink(output->path);
}
