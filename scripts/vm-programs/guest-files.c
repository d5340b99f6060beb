// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Builds the guest's file tree: the host's files, read-only, with the guest's own on top. */
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

/* Where the tree is put together, before it becomes the root. */
#define NEW_ROOT "/new"

static void make_folders(const char *path)
{
	char prefix[PATH_MAX];

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		snprintf(prefix, sizeof(prefix), "%.*s", (int)(end - path), path);
		mkdir(prefix, 0755);
	}
}

static void mount_at(const char *target, const char *source, const char *type, unsigned long flags,
		     const char *options)
{
	make_folders(target);
	if (mount(source, target, type, flags, options))
		fail("cannot mount %s on %s: %m", source, target);
}

static void mount_new(const char *target, const char *type, const char *options)
{
	mount_at(target, type, type, 0, options);
}

void mount_devices(void)
{
	mount_new("/dev", "devtmpfs", NULL);
}

static void mount_share(const char *target, const char *tag, unsigned long flags,
			const char *caching)
{
	char options[128];

	snprintf(options, sizeof(options), "trans=virtio,version=9p2000.L,msize=512000,cache=%s",
		 caching);
	mount_at(target, tag, "9p", flags, options);
}

/* Only busybox knows which commands it has, and the host cannot run it to ask. */
static void link_busybox(void)
{
	static char *const argv[] = { "/foreign/bin/busybox", "--install", "/foreign/bin", NULL };
	int status;
	pid_t pid;

	if (posix_spawn(&pid, argv[0], NULL, NULL, argv, NULL) || waitpid(pid, &status, 0) < 0 ||
	    status)
		fail("cannot install busybox's commands");
}

static void mount_host(const struct job *job)
{
	mount_share("/host", "host", MS_RDONLY, job->caching);
	/* A guest of another architecture brings programs that it can run. */
	if (!access("/foreign", F_OK)) {
		link_busybox();
		mount_new(NEW_ROOT, "overlay", "lowerdir=/foreign:/host");
	} else {
		mount_at(NEW_ROOT, "/host", NULL, MS_BIND, NULL);
	}
}

/* The host's files in /tmp show through, and what is written there stays in the guest. */
static void mount_tmp(void)
{
	mount_new("/scratch", "tmpfs", NULL);
	make_folders("/scratch/files");
	make_folders("/scratch/work");
	chmod("/scratch/files", 01777);
	mount_new(NEW_ROOT "/tmp", "overlay",
		  "lowerdir=/host/tmp,upperdir=/scratch/files,workdir=/scratch/work");
}

static void mount_system(void)
{
	mount_at(NEW_ROOT "/dev", "/dev", NULL, MS_MOVE, NULL);
	mount_new(NEW_ROOT "/dev/pts", "devpts", "mode=620,ptmxmode=666");
	mount_new(NEW_ROOT "/dev/shm", "tmpfs", NULL);
	mount_new(NEW_ROOT "/proc", "proc", NULL);
	mount_new(NEW_ROOT "/sys", "sysfs", NULL);

	/* A kernel that the user built may lack these. */
	mount("debugfs", NEW_ROOT "/sys/kernel/debug", "debugfs", 0, NULL);
	mount("tracefs", NEW_ROOT "/sys/kernel/tracing", "tracefs", 0, NULL);
	mount("cgroup2", NEW_ROOT "/sys/fs/cgroup", "cgroup2", 0, NULL);

	if (symlink("/proc/self/fd", NEW_ROOT "/dev/fd") ||
	    symlink("fd/0", NEW_ROOT "/dev/stdin") || symlink("fd/1", NEW_ROOT "/dev/stdout") ||
	    symlink("fd/2", NEW_ROOT "/dev/stderr"))
		fail("cannot link the standard streams in /dev: %m");
}

static bool is_under(const char *path, const char *folder)
{
	return !strncmp(path, folder, strlen(folder));
}

static void mount_job_folders(const struct job *job)
{
	char source[PATH_MAX], target[PATH_MAX];

	/* As anywhere else, writing in the current folder should fail rather than be lost. */
	if (is_under(job->directory, "/tmp/") || is_under(job->directory, "/dev/shm/")) {
		snprintf(source, sizeof(source), "/host%s", job->directory);
		snprintf(target, sizeof(target), NEW_ROOT "%s", job->directory);
		mount_at(target, source, NULL, MS_BIND, NULL);
	}
	if (job->output) {
		snprintf(target, sizeof(target), NEW_ROOT "%s", job->output);
		mount_share(target, "output", 0, "mmap");
	}
}

void enter_host_files(const struct job *job)
{
	mount_host(job);
	mount_tmp();
	mount_system();
	mount_job_folders(job);
	/* After a chroot alone, the kernel would refuse to make user namespaces. */
	if (chdir(NEW_ROOT) || mount(".", "/", NULL, MS_MOVE, NULL) || chroot("."))
		fail("cannot switch to the host's files: %m");
	if (chdir(job->directory))
		fail("cannot enter %s: %m", job->directory);
}
