// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* tutex vm: run the installed copy of scripts/vm, which is next to the module's sources. */
#include <errno.h>
#include <error.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/command.h"

static int vm_main(int argc, char **argv)
{
	const char *prefix = command_prefix();
	char script[PATH_MAX + 64];

	snprintf(script, sizeof(script), "%s/share/tutex/course/scripts/vm", prefix);
	if (!setenv("INSTALLED_PREFIX", prefix, 1))
		execv(script, argv);
	error(0, errno, "cannot run %s", script);
	return EXIT_OURS;
}

DEFINE_COMMAND("vm", vm_main, "Run a command, or a shell, in a VM that has the module");
