//! Random rules must match as they do for `git check-ignore`.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use readignore::policy::{Section, Step};

use crate::support::{Scratch, run};

const NAMES: [&str; 8] = ["a", "b", "ab", "a.x", "b.y", ".h", "1", "a b"];
const PIECES: [&str; 20] = [
    "a",
    "b",
    "ab",
    ".x",
    ".y",
    ".h",
    "*",
    "*",
    "**",
    "?",
    "[ab]",
    "[!a]",
    "[[:digit:]]",
    "[a-c]",
    "/",
    "/",
    "/",
    "**/",
    "/**",
    "\\ ",
];

fn pattern(rng: &mut Rng) -> String {
    loop {
        let body: String = (0..rng.usize(1..5)).map(|_| rng.choice(PIECES).unwrap()).collect();
        // A bare class of letters reads as a mistyped header.
        if body != "[ab]" {
            return format!("{}{body}", rng.choice(["", "", "!"]).unwrap());
        }
    }
}

fn plant(scratch: &Scratch, rng: &mut Rng, folder: &Path, depth: usize, paths: &mut Vec<String>) {
    for name in NAMES {
        let path = folder.join(name);
        paths.push(path.to_str().unwrap().replace('\\', "/"));
        if depth < 3 && rng.usize(..3) == 0 {
            plant(scratch, rng, &path, depth + 1, paths);
        } else {
            scratch.write(path, "");
        }
    }
}

#[test]
fn judging_and_walking_agree_with_git() {
    let (scratch, mut rng, mut paths) = (Scratch::new(), Rng::with_seed(7), Vec::new());
    scratch.prepare("git init -q");
    plant(&scratch, &mut rng, Path::new(""), 0, &mut paths);
    let mut excluded = 0;
    for _ in 0..250 {
        let rules: String = (0..rng.usize(1..7)).map(|_| pattern(&mut rng) + "\n").collect();
        scratch.write(".git/info/exclude", &rules);
        scratch.write(".readignore", format!("[read]\n{rules}"));
        let answer =
            run(scratch.command("git").args(["check-ignore", "-z", "--stdin"]), paths.join("\0"));
        let by_git: BTreeSet<_> = answer.stdout.split_terminator('\0').map(str::to_owned).collect();
        excluded += by_git.len();

        let policy = crate::open(&scratch).unwrap();
        let is_covered = |path: &&String| {
            policy
                .protection(Path::new(path), scratch.root.join(path).is_dir())
                .unwrap()
                .has(Section::Read)
        };
        assert_eq!(
            paths.iter().filter(is_covered).cloned().collect::<BTreeSet<_>>(),
            by_git,
            "{rules}"
        );
        // Later walks use the index that repeated matching builds.
        for _ in 0..3 {
            let mut walked = BTreeSet::new();
            let mut visit = |entry: &readignore::policy::Entry| {
                if entry.name() == ".git" || entry.name() == ".readignore" {
                    return Step::Skip;
                }
                let path = entry.path.strip_prefix(&scratch.root).unwrap().to_str().unwrap();
                walked.extend(entry.protection.has(Section::Read).then(|| path.replace('\\', "/")));
                Step::Enter
            };
            policy.walk(&scratch.root, &mut visit).unwrap();
            assert_eq!(walked, by_git, "{rules}");
        }
    }
    assert!(paths.len() > 150 && excluded > 2000, "{} paths, {excluded} excluded", paths.len());
}
