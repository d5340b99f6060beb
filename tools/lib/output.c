// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "output.h"

static void fail(const struct output *output)
{
	error(command_failure, errno, "cannot write %s", output->path);
}

static bool is_behind(int stream, const struct stat *file)
{
	struct stat other;

	return !fstat(stream, &other) && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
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
		fail(&output);

	/* By way of /dev/stdout, it will hold what the program writes. */
	output.has_old_result = S_ISREG(file.st_mode) && !is_behind(STDOUT_FILENO, &file) &&
				!is_behind(STDERR_FILENO, &file);
	output.file = need_memory(fdopen(fd, "a"));
	return output;
}

void output_empty(struct output *output)
{
	if (output->has_old_result && ftruncate(fileno(output->file), 0))
		fail(output);
	output->has_old_result = false;
}

void output_close(struct output *output)
{
	if (output->path && (ferror(output->file) || fclose(output->file)))
		fail(output);
}

void output_abandon(struct output *output)
{
	if (output->created)
		unlink(output->path);
}
