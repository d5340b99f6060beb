# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Two threads take two locks in opposite orders."""
import ctypes
import threading

PR_SET_PTRACER = 0x59616d61
ctypes.CDLL(None).prctl(PR_SET_PTRACER, ctypes.c_long(-1))
stock, orders = threading.Lock(), threading.Lock()
both_hold = threading.Barrier(2)


def sell():
    with stock:
        both_hold.wait()
        with orders:  # sell's second lock
            pass


def überprüfen():
    with orders:
        both_hold.wait()
        with stock:  # the other second lock
            pass


threading.Thread(target=sell).start()
thread = threading.Thread(target=überprüfen)
thread.start()
thread.join()
