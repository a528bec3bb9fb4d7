//! How much of the file system one call may look at.
//!
//! Checks are counted and not timed, so that a busy machine finds what an idle one does. Time
//! counts once several look-ups have been slow.

use std::time::{Duration, Instant};

use super::format::Part;
use super::tree::Role;
use crate::host::pace::Pace;

/// What listing a folder costs, in checks of a folder's time.
const LISTING_COST: usize = 6;
const SPARE_CHECKS: usize = Part::Near.quota(Role::Source) + Part::Near.quota(Role::Bulk);
const URGENT_CHECKS: usize = 5000;
/// For folders that are new or have changed. An index keeps the result, so this is spent once.
const LISTING_TIME: Duration = Duration::from_secs(1);
/// So many are listed however long it takes, so that a stalled machine loses no small project.
const SURE_LISTINGS: usize = 12;
/// A search that takes this long to judge takes far longer to run.
const SEARCH_TIME: Duration = Duration::from_secs(1);

const SLOW_SPARE_TIME: Duration = Duration::from_millis(12);
const SLOW_URGENT_TIME: Duration = Duration::from_millis(30);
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Allowance {
    #[default]
    Call,
    Until(Instant),
    Unlimited,
}

#[derive(Debug, Default)]
pub struct Budget {
    allowance: Allowance,
    urgent_checks: usize,
    spare_checks: usize,
    listing_time: Duration,
    listings: usize,
    pub pace: Pace,
}

impl Budget {
    pub fn unlimited() -> Self {
        Self { allowance: Allowance::Unlimited, ..Self::default() }
    }

    /// Any number of checks, unless they take long.
    pub fn for_search() -> Self {
        Self { allowance: Allowance::Until(Instant::now() + SEARCH_TIME), ..Self::default() }
    }

    /// Whether the pass sets out to look at every folder.
    pub fn is_for_all(&self) -> bool {
        self.allowance != Allowance::Call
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
        if self.is_for_all() {
            return self.may_list();
        }
        let (spent, most, slow_time) = match urgency {
            Urgency::Urgent => (&mut self.urgent_checks, URGENT_CHECKS, SLOW_URGENT_TIME),
            _ => (&mut self.spare_checks, SPARE_CHECKS, SLOW_SPARE_TIME),
        };
        *spent += cost;
        *spent <= most && !self.pace.has_cost(slow_time)
    }

    /// Whether a folder that is new or has changed may be listed.
    pub fn may_list(&self) -> bool {
        match self.allowance {
            Allowance::Call if self.listings < SURE_LISTINGS => true,
            Allowance::Call if self.pace.is_slow() => self.listing_time < SLOW_LISTING_TIME,
            Allowance::Call => self.listing_time < LISTING_TIME,
            Allowance::Until(end) => !self.pace.has_cost(SLOW_SPARE_TIME) && Instant::now() < end,
            Allowance::Unlimited => true,
        }
    }

    pub fn add_listing_time(&mut self, took: Duration) {
        self.listing_time += took;
        self.listings += 1;
    }
}
