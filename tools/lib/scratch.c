// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "child.h"
#include "command.h"
#include "scratch.h"
#include "text.h"

static char *scratch;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	remove(path);
	return 0;
}

void folder_remove(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
	if (getpid() == owner)
		folder_remove(scratch);
	child_restore_signals();
}

const char *scratch_create(void)
{
	const char *parent = getenv("TMPDIR");

	if (!parent || !*parent)
		parent = "/tmp";
	child_block_signals();
	scratch = text("%s/tutex.XXXXXX", parent);
	if (!mkdtemp(scratch))
		command_fail("cannot make a folder in %s: %m", parent);
	owner = getpid();
	atexit(remove_scratch);
	return scratch;
}

const char *scratch_path(const char *name)
{
	return text("%s/%s", scratch, name);
}
