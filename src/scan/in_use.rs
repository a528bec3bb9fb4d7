//! Whether an agent may still be writing a record.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::records::Record;
use crate::agents;
use crate::host::Places;

/// What this user's processes are doing.
pub struct Activity {
    open_files: Vec<PathBuf>,
    /// Each agent that runs, and since when. Some open their transcript only to add a line.
    running: Vec<(&'static str, SystemTime)>,
}

impl Activity {
    pub fn uses(&self, record: &Record) -> bool {
        let has_written =
            |&(agent, since): &(&str, _)| agent == record.agent.id && since <= record.modified;
        dunce::canonicalize(&record.path).is_ok_and(|path| self.open_files.contains(&path))
            || self.running.iter().any(has_written)
    }

    /// Other systems show no list of processes, so any file of the last hour counts as in use.
    #[cfg(not(target_os = "linux"))]
    pub fn now(_: &Places) -> Self {
        let since = SystemTime::now() - Duration::from_secs(3600);
        Self {
            open_files: Vec::new(),
            running: agents::ALL.map(|agent| (agent.id, since)).to_vec(),
        }
    }

    #[cfg(target_os = "linux")]
    pub fn now(places: &Places) -> Self {
        use std::fs;

        let mut activity = Self { open_files: Vec::new(), running: Vec::new() };
        // What cannot be read has just ended, or is another user's.
        for process in fs::read_dir("/proc").into_iter().flatten().flatten().map(|it| it.path()) {
            let descriptors = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
            activity.open_files.extend(descriptors.filter_map(|it| fs::read_link(it.path()).ok()));
            activity.running.extend(running_agent(&process, places));
        }
        activity
    }
}

#[cfg(target_os = "linux")]
fn running_agent(process: &std::path::Path, places: &Places) -> Option<(&'static str, SystemTime)> {
    use rustix::time::{ClockId, clock_gettime};

    /// Its place among the fields that follow the program's name.
    const START_TIME_FIELD: usize = 19;
    const TICK: Duration = Duration::from_millis(10);

    let read =
        |name| Some(String::from_utf8_lossy(&std::fs::read(process.join(name)).ok()?).into_owned());
    let command = read("cmdline")?;
    // The second word is the script, where an interpreter runs the agent.
    let programs: Vec<_> =
        command.split('\0').take(2).filter_map(|it| it.rsplit('/').next()).collect();
    let is_named =
        |agent: &&agents::Agent| agent.launch.programs.iter().any(|it| programs.contains(it));
    let agent = agents::ALL.into_iter().find(is_named)?;
    let home = format!("HOME={}", places.home.display());
    read("environ")?.split('\0').find(|variable| *variable == home)?;

    let status = read("stat")?;
    let ticks: u64 = status.rsplit_once(") ")?.1.split(' ').nth(START_TIME_FIELD)?.parse().ok()?;
    let since_boot = Duration::try_from(clock_gettime(ClockId::Boottime)).ok()?;
    Some((
        agent.id,
        SystemTime::now() - since_boot.saturating_sub(TICK.mul_f64(ticks as f64)) - TICK,
    ))
}
