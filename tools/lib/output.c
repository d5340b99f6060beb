// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "output.h"
#include "text.h"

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

void output_check_replace(const struct output *output)
{
	char *target = output->has_old_result ? realpath(output->path, NULL) : NULL;

	if (target && access(dirname(target), W_OK))
		command_fail("cannot replace %s: cannot write in its folder: %m", output->path);
	free(target);
}

void output_replace(struct output *output)
{
	struct stat old;
	int fd;

	/* A deleted file has no name to take. */
	output->target = output->has_old_result ? realpath(output->path, NULL) : NULL;
	if (!output->target)
		return output_empty(output);

	output->part = text("%.*s/.tutex-XXXXXX",
			    (int)(strrchr(output->target, '/') - output->target), output->target);
	fd = command_keep_clear_of_streams(mkostemp(output->part, O_CLOEXEC));
	if (fd < 0 || fstat(fileno(output->file), &old))
		command_fail("cannot write %s: %m", output->path);

	/* Only root can keep another user's ownership, and some file systems have no modes. */
	if (!fchown(fd, old.st_uid, old.st_gid) || errno == EPERM)
		fchmod(fd, old.st_mode & 0777);
	fclose(output->file);
	output->file = need_memory(fdopen(fd, "w"));
	output->has_old_result = false;
}

void output_close(struct output *output)
{
	int cause;

	if (!output->path)
		return;
	if (!fflush(output->file) && !ferror(output->file) &&
	    !(output->part && !output->created && fsync(fileno(output->file))) &&
	    !fclose(output->file) && !(output->part && rename(output->part, output->target)))
		return;

	cause = errno;
	if (output->part) {
		unlink(output->part);
		output_abandon(output);
	}
	command_fail("cannot write %s: %s", output->path, strerror(cause));
}

void output_abandon(struct output *output)
{
	if (output->created)
		unlink(output->path);
}
