// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What tutex.ko lets the suites in tutex_kunit.ko reach. Built only along with them. */
#include <linux/export.h>

#include "debug/debug.h"
#include "ops/ops.h"
#include "treap.h"

#define FOR_TESTS EXPORT_SYMBOL_GPL

void (*tutex_race_hook)(enum tutex_race race);

FOR_TESTS(tutex_claim_waiters);
FOR_TESTS(tutex_op_acquire);
FOR_TESTS(tutex_op_release);
FOR_TESTS(tutex_op_requeue);
FOR_TESTS(tutex_op_wait);
FOR_TESTS(tutex_op_wait_any);
FOR_TESTS(tutex_op_waiters);
FOR_TESTS(tutex_op_wake);
FOR_TESTS(tutex_race_hook);
FOR_TESTS(tutex_sema_waiters);
FOR_TESTS(tutex_sleeper_give_up);
FOR_TESTS(tutex_table);
FOR_TESTS(tutex_table_move);
FOR_TESTS(tutex_table_remove);
FOR_TESTS(tutex_table_waiters);
FOR_TESTS(tutex_treap_first);
FOR_TESTS(tutex_treap_push);
FOR_TESTS(tutex_treap_remove);
FOR_TESTS(tutex_unpark);
FOR_TESTS(tutex_waiter_get);
FOR_TESTS(tutex_walk_begin);
FOR_TESTS(tutex_word_fault_in);
FOR_TESTS(tutex_word_get_shared);
