// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Will a program load the preload library? If not, an experiment with --lock would measure glibc. */
#include <error.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../lib/text.h"
#include "run.h"

#define MAX_INTERPRETERS 5 /* Linux follows no longer chain of scripts */
#define FIRST_LINE_MAX 256 /* and reads no more of the first line */

static bool is_executable(const char *path, struct stat *file)
{
	return !stat(path, file) && S_ISREG(file->st_mode) && !access(path, X_OK);
}

/* The file that execvp() would run, or @name if there is none. */
static const char *find_program(const char *name)
{
	char *folders = text("%s", getenv("PATH") ?: "/bin:/usr/bin");

	while (folders && !strchr(name, '/')) {
		const char *folder = strsep(&folders, ":");
		const char *path = text("%s/%s", *folder ? folder : ".", name);
		struct stat file;

		if (is_executable(path, &file))
			return path;
	}
	return name;
}

/* The dynamic linker ignores LD_PRELOAD in a program that gains privileges. */
static const char *privilege_problem(const char *path, const struct stat *file)
{
	bool may_change_ids = prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1;
	struct statvfs mount;

	if (!statvfs(path, &mount) && (mount.f_flag & ST_NOSUID))
		return NULL;
	if ((file->st_mode & S_ISUID) && file->st_uid != getuid() && may_change_ids)
		return "is set-uid";
	if ((file->st_mode & S_ISGID) && file->st_gid != getgid() && may_change_ids)
		return "is set-gid";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return NULL;
}

static const char *elf_problem(Elf *elf, const char *path)
{
	GElf_Phdr segment;

	if (elf_kind(elf) != ELF_K_ELF)
		return NULL;
	if (gelf_getclass(elf) == ELFCLASS32)
		return "is a 32-bit program";
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_INTERP)
			return NULL;
	}

	/* The dynamic linker has no interpreter either, but obeys LD_PRELOAD. */
	if (!strncmp(basename(path), "ld-linux", strlen("ld-linux")) ||
	    !strcmp(basename(path), "ld.so"))
		return NULL;
	return "is statically linked";
}

/* A script is judged by its interpreter. If a file cannot be run at all, exec() will say why. */
void run_check_program(const char *name)
{
	const char *path = find_program(name), *problem = NULL;
	struct stat file;

	elf_version(EV_CURRENT);
	for (int i = 0; i <= MAX_INTERPRETERS && is_executable(path, &file); i++) {
		int fd = open(path, O_RDONLY | O_CLOEXEC);
		char line[FIRST_LINE_MAX + 1] = "", interpreter[FIRST_LINE_MAX + 1];
		Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
		bool is_script = pread(fd, line, FIRST_LINE_MAX, 0) > 0 &&
				 sscanf(line, "#!%256s", interpreter) == 1;

		if (!is_script)
			problem = privilege_problem(path, &file) ?: elf_problem(elf, path);
		elf_end(elf);
		if (fd >= 0)
			close(fd);
		if (!is_script)
			break;
		path = text("%s", interpreter);
	}
	if (problem)
		error(EXIT_CANNOT_RUN, 0,
		      "%s %s, so its mutexes cannot be replaced: run it without --lock", path,
		      problem);
}
