// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "preload.h"

#define OBSERVER "libtutex-observe"

static char *join(const char *first, const char *separator, const char *second)
{
	char *joined;

	return need_memory(asprintf(&joined, "%s%s%s", first, separator, second) < 0 ? NULL :
										       joined);
}

/* What the user has there already comes first, and so can wrap our functions. */
static void append_to_list(const char *name, const char *item)
{
	const char *old = getenv(name) ?: "";
	char *list = join(old, *old ? ":" : "", item);

	if (setenv(name, list, true))
		error(command_failure, errno, "cannot set %s", name);
	free(list);
}

void preload_add(const char *folder, const char *file)
{
	char *full_folder = join(command_prefix(), "/", folder);
	char *path = join(full_folder, "/", file);

	if (strpbrk(full_folder, ":;"))
		error(command_failure, 0,
		      "the dynamic linker cannot load from %s: install tutex where the path has no ':' or ';'",
		      full_folder);

	/* A space ends a name in LD_PRELOAD, but not in LD_LIBRARY_PATH. */
	if (strchr(full_folder, ' ')) {
		append_to_list("LD_LIBRARY_PATH", full_folder);
		append_to_list("LD_PRELOAD", file);
	} else {
		append_to_list("LD_PRELOAD", path);
	}
	free(path);
	free(full_folder);
}

void preload_observer(void)
{
	char *library = join(command_prefix(), "/", "lib/tutex/" OBSERVER ".so");
	char *library_32 = join(command_prefix(), "/", "lib/tutex/platform/i686/" OBSERVER ".so");

	if (access(library, R_OK))
		error(command_failure, errno, "cannot read %s, which \"make\" builds", library);

	/* With $PLATFORM, the dynamic linker of each process picks the 32-bit or the 64-bit build. */
	preload_add(access(library_32, R_OK) ? "lib/tutex" : "lib/tutex/platform/$PLATFORM",
		    OBSERVER ".so");

	/* AddressSanitizer refuses to start after another library, though ours replaces nothing. */
	append_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
	free(library_32);
	free(library);
}

void preload_explain_no_locks(FILE *out, const char *command)
{
	fprintf(out,
		"No lock was seen. If the program does not use libtutex, try: %s -- tutex run -- PROGRAM\n"
		"If it is linked with -static, it cannot load the observer library: link %s/lib/tutex/%s.o into it.\n",
		command, command_prefix(), OBSERVER);
}
