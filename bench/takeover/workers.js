// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Hashes on Node's pool of threads, one job after another. Takes the number of jobs.
const { pbkdf2 } = require('crypto');

function hash(text, left) {
	if (left === 0)
		console.log(text);
	else
		pbkdf2(text, 'salt', 1, 16, 'sha256', (error, key) => hash(key.toString('hex'), left - 1));
}

hash('start', Number(process.argv[2]));
