// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Runs the command, and carries its standard streams over the channel. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128

/* What we wait on. The first three are our ends of the command's standard streams. */
enum {
	INPUT,
	OUTPUT,
	ERRORS,
	TERMINAL,
	HOST,
	CHILDREN,
	SOURCES
};

static struct pollfd sources[SOURCES];

/*
 * The host sends input only when asked, a frame at a time. So a command that does not read never
 * blocks the channel. sources[INPUT] is in use only while a part of the frame is unwritten.
 */
static int input_fd;
static struct frame input;
static size_t input_written;

static void watch(int source, int fd, short events)
{
	sources[source] = (struct pollfd){ .fd = fd, .events = events };
}

static void unwatch(int source)
{
	watch(source, -1, 0);
}

static int prepare_our_end(int fd)
{
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	fcntl(fd, F_SETFL, O_NONBLOCK);
	return fd;
}

/* Returns the command's end. */
static int open_terminal(const struct streams *streams)
{
	struct termios settings;
	int ours, theirs;

	if (openpty(&ours, &theirs, NULL, NULL, &streams->size) || tcgetattr(theirs, &settings))
		fail("cannot open a terminal: %m");
	settings.c_iflag |= IUTF8;
	/* Unless it is our input too, the host's terminal still translates newlines. */
	if (!streams->is_terminal[STDIN_FILENO])
		settings.c_oflag &= ~OPOST;
	tcsetattr(theirs, TCSANOW, &settings);
	fcntl(theirs, F_SETFD, FD_CLOEXEC);
	watch(TERMINAL, prepare_our_end(ours), POLLIN);
	input_fd = ours;
	return theirs;
}

/* Returns the command's end. */
static int open_pipe(int stream)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		fail("cannot open a pipe: %m");
	if (stream == INPUT) {
		input_fd = prepare_our_end(ends[1]);
		return ends[0];
	}
	watch(stream, prepare_our_end(ends[0]), POLLIN);
	return ends[1];
}

static _Noreturn void exec_command(const struct job *job, const int ends[3])
{
	int error;

	setsid();
	for (int stream = INPUT; stream <= ERRORS; stream++)
		dup2(ends[stream], stream);
	if (isatty(STDIN_FILENO))
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	environ = job->environment;
	execvp(job->argv[0], job->argv);
	error = errno;
	fprintf(stderr, "vm: %s: %s\n", job->argv[0], strerror(error));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/*
 * We keep the command's ends open too. Its streams thus never report an end or an error, and
 * what ends the run is the command's exit alone.
 */
static pid_t spawn(const struct job *job, const struct streams *streams)
{
	int terminal = open_terminal(streams);
	sigset_t children, original;
	int ends[3];
	pid_t pid;

	for (int stream = INPUT; stream <= ERRORS; stream++) {
		unwatch(stream);
		ends[stream] = streams->is_terminal[stream] ? terminal : open_pipe(stream);
	}
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, &original);
	watch(CHILDREN, signalfd(-1, &children, SFD_CLOEXEC), POLLIN);

	pid = fork();
	if (pid < 0)
		fail("cannot start the command: %m");
	if (!pid) {
		sigprocmask(SIG_SETMASK, &original, NULL);
		exec_command(job, ends);
	}
	return pid;
}

static void ask_for_input(void)
{
	unwatch(INPUT);
	send_frame(channel, FRAME_WANT_INPUT, NULL, 0);
}

static void pass_input(void)
{
	ssize_t length = write(input_fd, input.bytes + input_written, input.length - input_written);

	if (length > 0)
		input_written += length;
	if (input_written == input.length)
		ask_for_input();
}

/* Returns whether there was any output. */
static bool pass_output(int source)
{
	static const enum frame_type types[] = {
		[OUTPUT] = FRAME_STDOUT,
		[ERRORS] = FRAME_STDERR,
		[TERMINAL] = FRAME_TERMINAL,
	};
	char bytes[FRAME_CAPACITY];
	ssize_t length = read(sources[source].fd, bytes, sizeof(bytes));

	return length > 0 && send_frame(channel, types[source], bytes, length);
}

static void handle_host_frame(void)
{
	struct frame frame;

	if (!receive_frame(channel, &frame))
		fail("lost the channel to the host");
	if (frame.type == FRAME_TIME_UP) {
		log_threads();
		fail("timed out");
	} else if (frame.type == FRAME_RESIZE) {
		ioctl(sources[TERMINAL].fd, TIOCSWINSZ, &frame.size);
	} else if (frame.length) {
		input = frame;
		input_written = 0;
		watch(INPUT, input_fd, POLLOUT);
	} else if (input_fd != sources[TERMINAL].fd) {
		close(input_fd);
	}
}

/* Reaps orphans too. Returns the command's exit status, or -1 while it runs. */
static int reap(pid_t command)
{
	struct signalfd_siginfo unused;
	int status;
	pid_t pid;

	if (read(sources[CHILDREN].fd, &unused, sizeof(unused)) < 0)
		fail("cannot wait for the command: %m");
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command)
			return WIFEXITED(status) ? WEXITSTATUS(status) :
						   EXIT_SIGNALLED + WTERMSIG(status);
	return -1;
}

/* Ends what the command left running. A bug that shows only as they exit still counts. */
static void kill_remaining_processes(void)
{
	kill(-1, SIGKILL);
	while (wait(NULL) > 0)
		;
}

int run_command(const struct job *job, const struct streams *streams)
{
	pid_t command = spawn(job, streams);
	int status = -1;

	watch(HOST, channel, POLLIN);
	ask_for_input();
	while (status < 0) {
		if (poll(sources, SOURCES, -1) < 0)
			continue;
		for (int source = OUTPUT; source <= TERMINAL; source++)
			if (sources[source].revents)
				pass_output(source);
		if (sources[INPUT].revents)
			pass_input();
		if (sources[HOST].revents)
			handle_host_frame();
		if (sources[CHILDREN].revents)
			status = reap(command);
	}

	kill_remaining_processes();
	for (int source = OUTPUT; source <= TERMINAL; source++)
		while (pass_output(source))
			;
	return status;
}
