//! Searches the processes of a sandbox for the real value.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::rig::{Inside, SECRET};

/// Fails if it is in any one's memory or variables, or in a file that it has open or finds in the
/// home folder or the run's own. Returns how many processes there are.
pub fn search(inside: &mut Inside) -> usize {
    inside.run("grep -ra . ~ /proc/*/environ /proc/*/cmdline | tr -cd '[:alnum:]'");
    let namespace = inside.ok("readlink /proc/self/ns/pid");
    let is_inside = |process: &Path| {
        fs::read_link(process.join("ns/pid")).is_ok_and(|it| it == Path::new(namespace.trim()))
    };
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let processes: Vec<_> = processes.filter(|process| is_inside(process)).collect();
    for process in &processes {
        assert!(!holds_secret(process), "{:?}", fs::read_link(process.join("exe")));
    }
    processes.len()
}

/// In its memory, which holds its variables too, or in a file that it has open.
pub fn holds_secret(process: &Path) -> bool {
    let holds = |bytes: &[u8]| memchr::memmem::find(bytes, SECRET.as_bytes()).is_some();
    let memory = File::open(process.join("mem")).unwrap();
    let is_in_mapping = |line: &str| {
        let (start, end) = line.split(' ').next().unwrap().split_once('-').unwrap();
        let [start, end] = [start, end].map(|it| u64::from_str_radix(it, 16).unwrap());
        let mut bytes = vec![0; (end - start) as usize];
        memory.read_exact_at(&mut bytes, start).is_ok() && holds(&bytes)
    };
    let maps = fs::read_to_string(process.join("maps")).unwrap();
    let files = fs::read_dir(process.join("fd")).unwrap().flatten().map(|entry| entry.path());
    maps.lines().filter(|line| line.contains(" rw")).any(is_in_mapping)
        || files.filter(|file| file.is_file()).flat_map(fs::read).any(|bytes| holds(&bytes))
}
