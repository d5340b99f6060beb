// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host-terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

static struct termios original;
static bool is_raw;

/* The keyboard is not ours in a pipeline, in the background, or while another guest has it. */
static bool claim_keyboard(void)
{
	if (!isatty(STDOUT_FILENO) || tcgetpgrp(STDIN_FILENO) != getpgrp())
		return false;
	return !flock(open(ttyname(STDIN_FILENO), O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) ||
	       errno != EWOULDBLOCK;
}

static void make_raw(bool to_shell)
{
	struct termios raw;

	tcgetattr(STDIN_FILENO, &original);
	is_raw = true;
	raw = original;
	cfmakeraw(&raw);
	raw.c_lflag |= ISIG;
	raw.c_cc[VSUSP] = _POSIX_VDISABLE;
	raw.c_cc[VQUIT] = _POSIX_VDISABLE;
	if (to_shell)
		raw.c_cc[VINTR] = CTRL(']');
	tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

struct streams terminal_attach(bool to_shell)
{
	struct streams streams = {
		.is_terminal = { claim_keyboard(), isatty(STDOUT_FILENO), isatty(STDERR_FILENO) },
		.size = terminal_size(),
	};

	if (streams.is_terminal[STDIN_FILENO])
		make_raw(to_shell);
	return streams;
}

void terminal_restore(void)
{
	if (is_raw)
		tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

int terminal_output(void)
{
	return isatty(STDOUT_FILENO) ? STDOUT_FILENO : STDERR_FILENO;
}

struct winsize terminal_size(void)
{
	struct winsize size = { 0 };

	ioctl(terminal_output(), TIOCGWINSZ, &size);
	return size;
}
