// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns what the core reports into tracepoints and counts. */
#include "hooks.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

void tutex_report(enum tutex_event event, struct tutex_sleeper *sleeper,
		  const struct tutex_word *word)
{
	switch (event) {
	case TUTEX_FUTEX_QUEUED:
		trace_tutex_wait(sleeper, word, false, false);
		break;
	case TUTEX_FUTEX_WOKEN:
		tutex_count(TUTEX_STAT_WOKEN);
		trace_tutex_wake(sleeper, &word->key, false);
		break;
	case TUTEX_FUTEX_LEFT:
	case TUTEX_SEMA_LEFT:
		trace_tutex_leave(sleeper, &word->key, event == TUTEX_SEMA_LEFT);
		break;
	case TUTEX_SEMA_QUEUED_LAST:
	case TUTEX_SEMA_QUEUED_FIRST:
		tutex_count(TUTEX_STAT_SEMA_SLEEPS);
		trace_tutex_wait(sleeper, word, true, event == TUTEX_SEMA_QUEUED_FIRST);
		break;
	case TUTEX_SEMA_WOKEN:
		trace_tutex_wake(sleeper, &word->key, true);
		break;
	case TUTEX_SEMA_TICKET_GIVEN:
		tutex_count(TUTEX_STAT_SEMA_HANDOFFS);
		trace_tutex_handoff(sleeper, &word->key, true);
		break;
	case TUTEX_SEMA_TICKET_USED:
		trace_tutex_ticket(sleeper, &word->key, true);
		break;
	}
}

void tutex_report_requeue(const struct tutex_sleeper *sleeper, const struct tutex_key *from,
			  const struct tutex_key *to)
{
	trace_tutex_requeue(sleeper, from, to);
}

void tutex_report_result(int result)
{
	if (result == -EAGAIN)
		tutex_count(TUTEX_STAT_MISMATCHES);
	else if (result == -ETIMEDOUT)
		tutex_count(TUTEX_STAT_TIMEOUTS);
	else if (result == -ERESTARTSYS || result == -ERESTARTNOHAND)
		tutex_count(TUTEX_STAT_INTERRUPTS);
	trace_tutex_timeout(result);
}
