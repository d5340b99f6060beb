// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <unistd.h>

#include "child.h"
#include "command.h"
#include "preload.h"
#include "text.h"

#define OBSERVER "libtutex-observe"

static void append_to_list(const char *name, const char *item)
{
	const char *old = getenv(name) ?: "";

	child_setenv(name, text("%s%s%s", old, *old ? ":" : "", item));
}

/*
 * What the user has there already comes first, and so can wrap our functions. The observer
 * library stays last. Then it sees only the pthread calls that a rung leaves to glibc.
 */
static void add_to_preloads(const char *item)
{
	const char *old = getenv("LD_PRELOAD") ?: "";
	const char *observer = strstr(old, OBSERVER ".so");

	if (!observer)
		return append_to_list("LD_PRELOAD", item);
	while (observer > old && !strchr(": ", observer[-1]))
		observer--;
	child_setenv("LD_PRELOAD", text("%.*s%s:%s", (int)(observer - old), old, item, observer));
}

void preload_add(const char *folder, const char *file)
{
	const char *full_folder = text("%s/%s", command_prefix(), folder);

	if (strpbrk(full_folder, ":;"))
		error(command_failure, 0,
		      "the dynamic linker cannot load from %s: install tutex where the path has no ':' or ';'",
		      full_folder);

	/* A space ends a name in LD_PRELOAD, but not in LD_LIBRARY_PATH. */
	if (strchr(full_folder, ' ')) {
		append_to_list("LD_LIBRARY_PATH", full_folder);
		add_to_preloads(file);
	} else {
		add_to_preloads(text("%s/%s", full_folder, file));
	}

	/* AddressSanitizer will not start after other libraries, though ours leave malloc() alone. */
	append_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void preload_observer(void)
{
	char *library = text("%s/lib/tutex/" OBSERVER ".so", command_prefix());
	char *library_32 = text("%s/lib/tutex/platform/i686/" OBSERVER ".so", command_prefix());

	if (access(library, R_OK))
		error(command_failure, errno, "cannot read %s, which \"make\" builds", library);

	/* With $PLATFORM, the dynamic linker of each process picks the 32-bit or the 64-bit build. */
	preload_add(access(library_32, R_OK) ? "lib/tutex" : "lib/tutex/platform/$PLATFORM",
		    OBSERVER ".so");
}

void preload_explain_no_locks(FILE *out, const char *command)
{
	fprintf(out,
		"No lock was seen. %s sees the calls to libtutex and to glibc's locks, but not the locks of Go or Rust.\n"
		"A set-uid or static program cannot load the observer library. If it is static and uses libtutex, link %s/lib/tutex/%s.o into it.\n",
		command, command_prefix(), OBSERVER);
}
