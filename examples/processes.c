// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Four processes pay into one account, under a mutex in the memory that they share. */
#include <errno.h>
#include <error.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tutex.h>
#include <unistd.h>

#define PROCESSES 4
#define PAYMENTS 100000

struct account {
	tutex_mutex_t mutex;
	long balance;
};

static void pay(struct account *account)
{
	for (int i = 0; i < PAYMENTS; i++) {
		tutex_mutex_lock(&account->mutex);
		account->balance++;
		tutex_mutex_unlock(&account->mutex);
	}
}

int main(void)
{
	struct account *account = mmap(NULL, sizeof(*account), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (account == MAP_FAILED)
		error(1, errno, "cannot map the account");

	/* Without this the mutex is private, and an unlock wakes nobody in another process. */
	tutex_mutex_init_shared(&account->mutex);

	for (int i = 0; i < PROCESSES; i++) {
		pid_t child = fork();

		if (child < 0)
			error(1, errno, "cannot fork");
		if (child == 0) {
			pay(account);
			return 0;
		}
	}
	for (int i = 0; i < PROCESSES; i++)
		wait(NULL);

	printf("the balance is %ld\n", account->balance);
}
