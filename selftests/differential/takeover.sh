#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# futex(2) under the takeover, against futex(2) without it.

exec "$OUTPUT/differential" --takeover --count 10000
