//! The macOS profile, evaluated here and compared with the matcher.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use readignore::host::Places;
use readignore::policy::{Policy, PolicyFile, Section};
use readignore::sandbox::Request;
use readignore::sandbox::seatbelt::{Filter, Profile};
use regex::Regex;

use crate::support::Scratch;

const NAMES: [&str; 10] = ["a", "b", "ab", "A", ".env", "a.b", "a b", "x+(y)", "é", "]"];
#[rustfmt::skip]
const GLOBS: [&str; 22] = [
    "a", "b", "ab", "A", ".env", "a b", "x+(y)", "é", "*", "**", "a*", "*b", "*.*", "a?", "?.b", "a**", "[ab]b",
    "[!a]b", "[a-c]*", "[]]*", "[[:upper:]]*", "a\\ b",
];

/// Evaluates filters as Seatbelt would.
#[derive(Default)]
struct Kernel(HashMap<String, Regex>);

impl Kernel {
    fn meets(&mut self, filter: &Filter, path: &Path, is_folder: bool) -> bool {
        match filter {
            Filter::Regex(regex) => {
                let regex =
                    self.0.entry(regex.clone()).or_insert_with(|| Regex::new(regex).unwrap());
                regex.is_match(path.to_str().unwrap())
            }
            Filter::Subpath(folder) => path.starts_with(folder),
            Filter::Literal(literal) => path == literal,
            Filter::IsFolder => is_folder,
            Filter::Not(filter) => !self.meets(filter, path, is_folder),
            Filter::Any(filters) => {
                filters.iter().any(|filter| self.meets(filter, path, is_folder))
            }
            Filter::All(filters) => {
                filters.iter().all(|filter| self.meets(filter, path, is_folder))
            }
        }
    }

    fn denies(&mut self, filter: &Option<Filter>, path: &Path, is_folder: bool) -> bool {
        filter.as_ref().is_some_and(|filter| self.meets(filter, path, is_folder))
    }
}

fn pick(random: &mut fastrand::Rng, parts: &[&str], most: usize) -> String {
    let count = random.usize(1..=most);
    (0..count).map(|_| *random.choice(parts).unwrap()).collect::<Vec<_>>().join("/")
}

fn random_policy(random: &mut fastrand::Rng, negations: bool) -> String {
    let mut text = "[read]\n".to_owned();
    for _ in 0..random.usize(1..5) {
        let [negation, anchor, slash] = [if negations { "!" } else { "" }, "/", "/"]
            .map(|mark| if random.u8(..3) == 0 { mark } else { "" });
        text += &format!("{negation}{anchor}{}{slash}\n", pick(random, &GLOBS, 2));
    }
    text
}

#[test]
fn expressions_agree_with_the_matcher() {
    let (mut random, mut kernel, mut matches) = (fastrand::Rng::with_seed(1), Kernel::default(), 0);
    let base = Path::new("/Users/d.v/my (app)");
    for _ in 0..400 {
        let text = random_policy(&mut random, false);
        let file =
            PolicyFile::parse(&text, &base.join(".readignore"), base, Path::new("/Users/d.v"))
                .unwrap();
        let filter = Filter::of_section(&file, Section::Read);
        for _ in 0..50 {
            let (path, is_folder) = (base.join(pick(&mut random, &NAMES, 4)), random.bool());
            let expected = file.matching(&path, is_folder, Section::Read).is_some();
            assert_eq!(
                kernel.denies(&filter, &path, is_folder),
                expected,
                "{path:?} under {text}{filter:?}"
            );
            matches += usize::from(expected);
        }
    }
    assert!((2000..18000).contains(&matches), "{matches}");
}

fn profile_of(scratch: &Scratch, request: &Request) -> (Policy, Profile) {
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    let profile = Profile::new(&policy, request).unwrap();
    (policy, profile)
}

#[test]
fn whole_profiles_with_exceptions_agree_with_the_matcher() {
    let (mut random, mut kernel, scratch) =
        (fastrand::Rng::with_seed(2), Kernel::default(), Scratch::new());
    let mut files: Vec<PathBuf> = Vec::new();
    for _ in 0..150 {
        let file = scratch.root.join(pick(&mut random, &NAMES, 4));
        let is_made = std::fs::create_dir_all(file.parent().unwrap())
            .and_then(|()| std::fs::write(&file, ""))
            .is_ok();
        if is_made {
            files.push(file);
        }
    }
    for _ in 0..200 {
        let text = random_policy(&mut random, true);
        scratch.write(".readignore", &text);
        let (policy, profile) = profile_of(&scratch, &Request::default());
        for file in &files {
            let expected = policy.protection(file, false).unwrap().has(Section::Read);
            assert_eq!(
                kernel.denies(&profile.unreadable, file, false),
                expected,
                "{file:?} under {text}"
            );
        }
    }
}

#[test]
fn a_profile_protects_links_our_files_and_the_options() {
    let policy = ".env\n.npmrc\n/config/prod.yml\n[edit]\nmigrations/\n";
    let scratch =
        Scratch::with(&[(".readignore", policy), (".env", "x"), ("config/prod.yml", "x")]);
    scratch.prepare("ln .env 'a \"link\"'");
    let request =
        Request { allow_read: vec![".npmrc".to_owned()], untrusted: true, ..Request::default() };
    let (profile, mut kernel) = (profile_of(&scratch, &request).1, Kernel::default());
    for (name, is_unreadable, is_unwritable) in [
        ("a \"link\"", true, true),
        ("later/.env", true, true),
        (".mcp.json", true, true),
        (".npmrc", false, true),
        ("migrations/2.sql", false, true),
        ("later/.readignore", false, true),
        ("../.config/readignore/config.toml", false, true),
        ("node_modules/a/migrations/1.js", false, false),
        ("src/app.js", false, false),
    ] {
        let path = readignore::host::paths::normalize(&scratch.root.join(name));
        assert_eq!(kernel.denies(&profile.unreadable, &path, false), is_unreadable, "{name}");
        assert_eq!(kernel.denies(&profile.unwritable, &path, false), is_unwritable, "{name}");
    }
    assert!(kernel.denies(&profile.pinned, &scratch.root.join("config"), true));
    assert!(profile.to_string().contains(r#"/a \"link\"")"#));
}

#[test]
fn no_folder_that_holds_a_secret_can_be_moved() {
    let files = [(".readignore", "[use]\n.env\n"), ("api/conf/.env", "A=1"), ("src/a.js", "x")];
    let scratch = Scratch::with(&files);
    let (profile, mut kernel) = (profile_of(&scratch, &Request::default()).1, Kernel::default());
    assert!(kernel.denies(&profile.unreadable, &scratch.root.join("api/conf/.env"), false));
    for folder in scratch.root.join("api/conf").ancestors() {
        assert!(kernel.denies(&profile.pinned, folder, true), "{folder:?}");
    }
    assert!(!kernel.denies(&profile.pinned, &scratch.root.join("src"), true));
}
