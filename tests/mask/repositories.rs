//! Measures false masks on real checkouts:
//!
//! ```sh
//! CHECKOUTS=folder cargo test --test mask repositories -- --ignored --nocapture
//! ```

use std::fs;
use std::path::Path;

use readignore::host::Places;
use readignore::policy::Policy;
use readignore::secrets::formats::Document;
use readignore::secrets::{Collector, Judging, Secrecy, as_text, is_template, judge_value};

use crate::random_token;
use crate::support::{Scratch, run};

/// A dotenv template as a user fills it in: a made-up value for each secret, and the rest as it is.
fn filled(template: &str, random: &mut fastrand::Rng) -> String {
    let fill = |line: &str| match line.split_once('=') {
        Some((name, _)) if judge_value(name, "abc", Judging::DoubtIsSecret) == Secrecy::Whole => {
            format!("{name}={}\n", random_token(random, 24))
        }
        _ => format!("{line}\n"),
    };
    template.lines().map(fill).collect()
}

/// Prints each tracked file that gets a mask. Returns their number, and that of all tracked files.
fn measure(root: &Path) -> (usize, usize) {
    let scratch = Scratch::new();
    let listed =
        run(scratch.command("git").arg("-C").arg(root).args(["ls-files", "-z"]), "").stdout;
    let names: Vec<&str> = listed.split_terminator('\0').collect();
    let text_of = |name: &str| Some(as_text(&fs::read(root.join(name)).ok()?)?.into_owned());
    let policy = Policy::open(root, &Places::under_home(&scratch.home)).unwrap();
    let (mut collector, mut random) = (Collector::new(&policy), fastrand::Rng::with_seed(18));
    collector.add_protected_files().unwrap();
    for name in names.iter().filter(|name| name.contains(".env") && is_template(name)) {
        let (path, text) = (root.join(name).with_file_name(".env"), text_of(name).unwrap());
        let text = filled(&text, &mut random);
        collector.add_document(&path, &text, Document::parse(&path, &text));
    }
    let (masker, mut masked) = (collector.finish(), 0);
    for (name, text) in names.iter().filter_map(|name| Some((name, text_of(name)?))) {
        let found = masker.find(text.as_bytes());
        if let Some(first) = found.first() {
            let line =
                1 + text.bytes().take(first.range.start).filter(|byte| *byte == b'\n').count();
            println!(
                "{}:{line}: {} ({} in all)",
                root.join(name).display(),
                first.source,
                found.len()
            );
            masked += 1;
        }
    }
    (masked, names.len())
}

#[test]
#[ignore = "it needs a folder of checkouts"]
fn few_tracked_files_get_a_mask() {
    let checkouts = fs::read_dir(std::env::var_os("CHECKOUTS").unwrap()).unwrap();
    let counts: Vec<_> = checkouts.map(|entry| measure(&entry.unwrap().path())).collect();
    let (masked, tracked) = counts.iter().fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    println!("{masked} of {tracked} tracked files in {} repositories", counts.len());
    assert!(masked * 500 < tracked);
}
