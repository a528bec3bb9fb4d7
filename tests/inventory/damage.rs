//! Losing or damaging the index costs time and nothing else.

use std::fs;

use crate::{for_call, index, index_files, tree};

const FOUND: [&str; 2] = [".env", "pkg/2/1/src/a.key"];

#[test]
fn a_damaged_index_is_built_again() {
    let (scratch, mut random) = (tree(3), fastrand::Rng::with_seed(7));
    scratch.write(FOUND[1], "");
    index(&scratch);
    let parts = index_files(&scratch).into_iter().map(|file| (fs::read(&file).unwrap(), file));
    let parts: Vec<_> = parts.filter(|(bytes, _)| !bytes.is_empty()).collect();
    assert_eq!(parts.len(), 3);
    for turn in 0..150 {
        for (bytes, file) in &parts {
            let (mut bytes, at) = (bytes.clone(), random.usize(..bytes.len()));
            match turn % 3 {
                0 => bytes[at] ^= 1 << random.u8(..8),
                1 => bytes.truncate(at),
                _ => bytes[at..].fill(0),
            }
            fs::write(file, bytes).unwrap();
        }
        assert_eq!(for_call(&scratch, &[]), FOUND, "turn {turn}");
    }
}

#[test]
fn a_pipe_or_folder_in_place_of_the_index_is_no_obstacle() {
    for maker in ["mkfifo", "mkdir"] {
        let scratch = tree(3);
        scratch.write(FOUND[1], "");
        index(&scratch);
        let script = format!("for f in *.near *.all *.links; do rm $f; {maker} $f; done");
        scratch.prepare(&format!("cd ~/.cache/readignore/index; {script}"));
        assert_eq!(for_call(&scratch, &[]), FOUND);
    }
}

#[test]
fn parallel_calls_and_killed_passes_lose_nothing() {
    let scratch = tree(12);
    std::thread::scope(|threads| {
        for number in 0..4 {
            let scratch = &scratch;
            threads.spawn(move || {
                for turn in 0..8 {
                    let name = format!("pkg/{number}/{turn}/src/new/.env");
                    scratch.write(&name, "");
                    assert!(for_call(scratch, &[]).contains(&name), "{name}");
                }
            });
        }
        for delay in ["0.002", "0.005", "0.01", "0.02", "0.04"] {
            scratch.bash(&format!("readignore index & sleep {delay}; kill -9 $!; wait"));
        }
    });
    assert_eq!(for_call(&scratch, &[]).len(), 33);
    assert!(index_files(&scratch).len() <= 5);
}

#[test]
fn nothing_is_written_from_inside_the_sandbox() {
    let scratch = tree(3);
    let ran = scratch.bash("READIGNORE_SANDBOX=1 readignore index");
    assert_eq!(ran.stdout, "Files whose secrets are masked: 1\n");
    assert!(!scratch.home.join(".cache/readignore/index").exists());
}
