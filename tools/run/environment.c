// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Getting the dynamic linker to load the preload library. */
#include <errno.h>
#include <error.h>
#include <unistd.h>

#include "../../userlib/preload/program.h"
#include "../lib/command.h"
#include "../lib/preload.h"
#include "../lib/text.h"
#include "run.h"

void run_add_preload(const char *name)
{
	char buffer[PATH_MAX];
	const char *path = program_find(name, buffer);
	struct program program = path ? program_inspect(path) : (struct program){ 0 };
	const char *folder = program.is_32_bit ? "lib/tutex/32" : "lib/tutex";
	const char *library = text("%s/%s/%s", command_prefix(), folder, PRELOAD_FILE);

	if (program.obstacle)
		error(EXIT_CANNOT_RUN, 0, "%s %s, so tutex cannot take over its waiting", path,
		      program.obstacle);

	if (access(library, R_OK))
		error(EXIT_CANNOT_RUN, errno, "cannot read %s, which \"%s\" builds", library,
		      program.is_32_bit ? "make preload-32" : "make");
	preload_add(folder, PRELOAD_FILE);
}
