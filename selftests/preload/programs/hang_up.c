// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Runs a command as the leader of a terminal, and hangs up at its first output. Exits as it does. */
#include <pty.h>
#include <unistd.h>

#include "../../support/support.h"

#define PATIENCE_SECONDS 200

int main(int argc, char **argv)
{
	int terminal;
	pid_t leader = forkpty(&terminal, NULL, NULL, NULL);
	char first;

	must(leader >= 0);
	if (!leader)
		return execvp(argv[1], argv + 1);

	alarm(PATIENCE_SECONDS);
	must(read(terminal, &first, 1) == 1);
	close(terminal);
	return child_finish(leader);
}
