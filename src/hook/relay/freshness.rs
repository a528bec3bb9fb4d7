//! Says when to look for secrets that a running program has made.

use std::time::{Duration, Instant};

/// No shell starts, makes a secret and prints it sooner.
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
/// So many outputs in a row get a look, however quickly they come and however busy the machine is.
const SURE_LOOKS: u32 = 8;

/// Past the sure looks, one is due after a pause in the output, and now and then during a long run
/// of it. Both grow with the time that a look takes, so looking never slows a program much.
pub struct Freshness {
    started_at: Instant,
    cost: Duration,
    looked_at: Instant,
    output_at: Instant,
    sure_looks: u32,
}

impl Freshness {
    /// Call this before the program starts.
    pub fn new() -> Self {
        let (now, cost) = (Instant::now(), Duration::ZERO);
        Self { started_at: now, cost, looked_at: now, output_at: now, sure_looks: SURE_LOOKS }
    }

    pub fn is_due(&self) -> bool {
        self.started_at.elapsed() > SHORTEST_PAUSE
            && (self.sure_looks > 0
                || self.output_at.elapsed() > SHORTEST_PAUSE.max(5 * self.cost)
                || self.looked_at.elapsed() > self.long_time())
    }

    pub fn look<T>(&mut self, look: impl FnOnce() -> T) -> T {
        if self.output_at.elapsed() > self.long_time() {
            self.sure_looks = SURE_LOOKS;
        }
        self.sure_looks = self.sure_looks.saturating_sub(1);
        let start = Instant::now();
        let found = look();
        (self.cost, self.looked_at) = (start.elapsed(), Instant::now());
        found
    }

    pub fn saw_output(&mut self) {
        self.output_at = Instant::now();
    }

    fn long_time(&self) -> Duration {
        SHORTEST_PAUSE.max(self.cost) * 100
    }
}
