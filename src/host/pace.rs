//! Tells a slow file system, such as a network or shared folder, from a busy machine.

use std::time::{Duration, Instant};

const SLOW_LOOKUP: Duration = Duration::from_micros(250);
/// A busy machine delays a look-up now and then. A slow file system delays each one.
const SLOW_LOOKUPS_ALLOWED: u32 = 10;

#[derive(Debug, Default)]
pub struct Pace {
    slow_lookups: u32,
    slow_time: Duration,
}

impl Pace {
    /// Makes one look-up, and notes whether it was slow.
    pub fn timed<T>(&mut self, look_up: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let answer = look_up();
        self.add(start.elapsed(), 1);
        answer
    }

    /// Notes the time that a few look-ups took together.
    pub fn add(&mut self, took: Duration, lookups: u32) {
        if took > SLOW_LOOKUP * lookups {
            self.slow_lookups += 1;
            self.slow_time += took;
        }
    }

    pub fn is_slow(&self) -> bool {
        self.slow_lookups > SLOW_LOOKUPS_ALLOWED
    }

    /// Whether the file system is slow, and has kept us waiting for this long.
    pub fn has_cost(&self, time: Duration) -> bool {
        self.is_slow() && self.slow_time > time
    }
}
