// SPDX-License-Identifier: GPL-2.0-only OR MIT
//! Threads that hash through the standard library's channel and locks. Takes the number of jobs.
use std::sync::{mpsc, Barrier, Mutex, RwLock};

const WORKERS: usize = 4;

fn hash(job: u64) -> u64 {
    (0..2000).fold(job, |h, i| (h ^ (h >> 29) ^ i).wrapping_mul(0x9e3779b97f4a7c15))
}

fn main() {
    let count: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (sender, receiver) = mpsc::sync_channel(8);
    let jobs = Mutex::new(receiver);
    let total = RwLock::new(0u64);
    let start = Barrier::new(WORKERS);
    let next_job = || jobs.lock().unwrap().recv();

    std::thread::scope(|scope| {
        for _ in 0..WORKERS {
            scope.spawn(|| {
                start.wait();
                while let Ok(job) = next_job() {
                    let value = hash(job) >> 32;
                    *total.write().unwrap() += value;
                }
            });
        }
        (0..count).for_each(|job| sender.send(job).unwrap());
        drop(sender);
    });
    println!("{}", total.read().unwrap());
}
