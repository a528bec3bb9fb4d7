//! How much of the file system one call may look at.
//!
//! Checks are counted and not timed, so that a busy machine finds what an idle one does. Time
//! counts once several look-ups have been slow, as on a network or shared folder.

use std::time::{Duration, Instant};

use super::format::Part;
use super::tree::Role;

/// What listing a folder costs, in checks of a folder's time.
const LISTING_COST: usize = 6;
const SPARE_CHECKS: usize = Part::Near.quota(Role::Source) + Part::Near.quota(Role::Bulk);
const URGENT_CHECKS: usize = 5000;
/// For folders that are new or have changed. An index keeps the result, so this is spent once.
const LISTING_TIME: Duration = Duration::from_secs(1);

const SLOW_LOOKUP: Duration = Duration::from_micros(200);
const SLOW_LOOKUPS_ALLOWED: u32 = 12;
const SLOW_SPARE_TIME: Duration = Duration::from_millis(12);
const SLOW_URGENT_TIME: Duration = Duration::from_millis(40);
const SLOW_LISTING_TIME: Duration = Duration::from_millis(300);

/// Why a folder is looked at, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// It is on the way to a named path or a known secret, or it is new.
    Urgent,
    /// It lies below a folder that the call names.
    Nearby,
    Spare,
    Bulk,
}

#[derive(Debug, Default)]
pub struct Budget {
    is_unlimited: bool,
    urgent_checks: usize,
    spare_checks: usize,
    listing_time: Duration,
    slow_lookups: u32,
    slow_time: Duration,
}

impl Budget {
    pub fn unlimited() -> Self {
        Self { is_unlimited: true, ..Self::default() }
    }

    pub fn is_unlimited(&self) -> bool {
        self.is_unlimited
    }

    fn is_slow(&self) -> bool {
        self.slow_lookups > SLOW_LOOKUPS_ALLOWED
    }

    /// Spends a look at a folder's time, if one is left.
    pub fn take_check(&mut self, urgency: Urgency) -> bool {
        self.take(1, urgency)
    }

    /// Spends the listing of a folder that is not known to have changed.
    pub fn take_exploration(&mut self, urgency: Urgency) -> bool {
        self.take(LISTING_COST, urgency)
    }

    fn take(&mut self, cost: usize, urgency: Urgency) -> bool {
        let is_slow = self.is_slow();
        let (spent, most, slow_time) = match urgency {
            Urgency::Urgent => (&mut self.urgent_checks, URGENT_CHECKS, SLOW_URGENT_TIME),
            _ => (&mut self.spare_checks, SPARE_CHECKS, SLOW_SPARE_TIME),
        };
        *spent += cost;
        self.is_unlimited || *spent <= most && !(is_slow && self.slow_time > slow_time)
    }

    /// Whether a folder that is new or has changed may be listed.
    pub fn may_list(&self) -> bool {
        let most = if self.is_slow() { SLOW_LISTING_TIME } else { LISTING_TIME };
        self.is_unlimited || self.listing_time < most
    }

    pub fn add_listing_time(&mut self, took: Duration) {
        self.listing_time += took;
    }

    /// Makes one look-up, and notes whether it was slow.
    pub fn timed<T>(&mut self, look_up: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let answer = look_up();
        let took = start.elapsed();
        if took > SLOW_LOOKUP {
            self.slow_lookups += 1;
            self.slow_time += took;
        }
        answer
    }
}
