//! Which files a call knows of.

use std::time::{Duration, SystemTime};

use readignore::host::files::Kind;
use readignore::inventory::Inventory;
use readignore::policy::{Operation, Section, Verdict, Work};

use crate::support::Scratch;
use crate::{POLICY, for_call, index, index_files, names, open, tree};

#[test]
fn the_index_agrees_with_a_fresh_look_after_any_change() {
    let (scratch, mut random) = (tree(4), fastrand::Rng::with_seed(12));
    for turn in 0..60 {
        let mut folder = || format!("pkg/{}/{}", random.u8(..5), random.u8(..5));
        let (here, there) = (folder(), folder());
        let change = match random.u8(..9) {
            0 | 1 => format!("mkdir -p {here}/src/a/b; touch {here}/src/a/b/.env"),
            2 => format!("mkdir -p {here}; touch {here}/{turn}.key {here}/a.txt"),
            3 => format!("rm -rf {here}"),
            4 => format!("mv {here} {there}/moved{turn}"),
            5 => format!("rm -rf {there}; mv {here} {there}"),
            6 => format!("echo '*.txt' > {here}/../.readignore"),
            7 => "for f in pkg/*/.readignore; do echo 'b/' > $f; done".to_owned(),
            _ => format!("ln -s ../../../.readignore {here}/link.key"),
        };
        scratch.bash(&change);
        if random.bool() {
            std::thread::sleep(Duration::from_millis(30));
        }
        let mut fresh = open(&scratch).places().clone();
        fresh.cache = "/dev/null/nowhere".into();
        let fresh = readignore::policy::Policy::open(&scratch.root, &fresh).unwrap();
        let expected = names(&scratch, &Inventory::new(&fresh).complete(&mut |_| ()));
        assert_eq!(for_call(&scratch, &[]), expected, "turn {turn}: {change}");
    }
}

#[test]
fn an_edit_of_a_policy_or_its_include_acts_at_once() {
    let scratch = tree(3);
    scratch
        .prepare("touch pkg/1/1/src/{a,b,c}; echo '!include more' > pkg/.readignore; :> pkg/more");
    assert_eq!(index(&scratch), [".env"]);
    scratch.prepare("echo a >> pkg/more");
    assert_eq!(for_call(&scratch, &[]), [".env", "pkg/1/1/src/a"]);
    index(&scratch);
    scratch.prepare("echo b > .readignore");
    assert_eq!(for_call(&scratch, &[]), ["pkg/1/1/src/a", "pkg/1/1/src/b"]);
}

#[test]
fn packages_are_passed_over_and_a_folder_named_target_is_not() {
    let scratch = Scratch::with(&[
        (".readignore", ".env\n/node_modules/ours/auth\n[mask]\n/.git/config\n"),
        ("services/target/.env", ""),
        ("node_modules/x/.env", ""),
        ("node_modules/ours/auth", ""),
        (".git/config", ""),
    ]);
    let found = [".git/config", "node_modules/ours/auth", "services/target/.env"];
    assert_eq!(for_call(&scratch, &[]), found);
    let below = Inventory::new(&open(&scratch)).below("node_modules".as_ref(), &mut |_| ());
    assert_eq!(names(&scratch, &below), ["node_modules/ours/auth", "node_modules/x/.env"]);
}

#[test]
fn a_call_knows_each_project_that_it_names_and_a_work_trees_main_checkout() {
    let files = [("../b/.readignore", ".env"), ("../b/.env", ""), ("../b/t.sh", "")];
    let scratch = Scratch::with(&files);
    scratch.prepare(
        "git init -q ../main; cd ../main; git commit -qm one --allow-empty; touch .env
         git worktree add -q ../app",
    );
    assert_eq!(for_call(&scratch, &[]), ["../main/.env"]);
    assert_eq!(for_call(&scratch, &["../b/t.sh"]), ["../b/.env", "../main/.env"]);
    scratch.prepare("ln -s ../b linked");
    assert_eq!(for_call(&scratch, &["linked/t.sh"]), ["../b/.env", "../main/.env"]);
}

#[test]
fn a_policy_above_many_repositories_does_not_bring_in_the_others() {
    let mut scratch = Scratch::with(&[(".readignore", ".env"), (".env", ""), ("shared/.env", "")]);
    scratch.prepare("for name in a b c; do mkdir -p $name/.git; touch $name/.env; done");
    assert_eq!(for_call(&scratch, &[]).len(), 5);
    scratch.root.push("a");
    assert_eq!(for_call(&scratch, &[]), ["../.env", "../shared/.env", ".env"]);
}

#[test]
fn the_users_places_are_looked_at_as_far_as_their_rules_go() {
    let rules = "~/.cargo/credentials*\n~/vault/\n~/{.a,.b,.c,.d,.e}\n~/notes/**/*.gpg\n";
    let scratch = Scratch::with(&[(".readignore", ""), ("../.config/readignore/policy", rules)]);
    for name in
        [".cargo/credentials.toml", ".cargo/config", "vault/1/2/3/4/5/k", ".c", "notes/a/b.gpg"]
    {
        scratch.write(scratch.home.join(name), "");
    }
    let found = ["../.c", "../.cargo/credentials.toml", "../notes/a/b.gpg", "../vault/1/2/3/4/5/k"];
    assert_eq!(for_call(&scratch, &[]), found);
}

#[test]
fn a_file_that_git_begins_to_track_moves_to_mask_under_the_starter() {
    let scratch = tree(3);
    scratch.prepare("rm .readignore; git init -q");
    let section = || {
        let listing = Inventory::new(&open(&scratch)).for_call(&[]);
        listing.protected[0].protection.masked_as()
    };
    index(&scratch);
    assert_eq!(section(), Some(Section::Use));
    scratch.prepare("git add .env");
    assert_eq!(section(), Some(Section::Mask));
}

#[test]
fn all_links_below_a_folder_are_listed() {
    let scratch = tree(15);
    scratch.prepare("ln -s ../../.env pkg/1/a.md; ln -s nowhere pkg/2/3/.env; ln -s pkg elsewhere");
    index(&scratch);
    let below = Inventory::new(&open(&scratch)).below("pkg".as_ref(), &mut |_| ());
    assert_eq!(below.links, ["pkg/1/a.md", "pkg/2/3/.env"].map(|name| scratch.root.join(name)));
}

#[test]
fn a_named_pipe_is_listed_as_one() {
    let scratch = Scratch::with(&[(".readignore", POLICY)]);
    scratch.prepare("mkfifo .env ../served; ln -s ../served a.key");
    let listing = Inventory::new(&open(&scratch)).for_call(&[]);
    assert_eq!(listing.protected.iter().map(|file| file.kind).collect::<Vec<_>>(), [Kind::Pipe; 2]);
}

#[test]
fn a_fault_closes_one_folder_and_drops_no_secret_that_can_be_known() {
    let scratch = tree(3);
    scratch.write("third/.clineignore", "[section]\nauth.txt\n");
    scratch.prepare(
        "touch third/{auth.txt,.env}; name=$(printf 'd%.0s' {1..200})
         mkdir long; cd long; for _ in {1..25}; do mkdir $name; cd $name; done; touch .env",
    );
    for _ in 0..2 {
        let listing = Inventory::new(&open(&scratch)).for_call(&[]);
        assert_eq!(names(&scratch, &listing), [".env", "third/.env", "third/auth.txt"]);
        let tops = listing.unjudged.iter().map(|it| it.folder.strip_prefix(&scratch.root).unwrap());
        let tops: Vec<_> = tops.map(|folder| folder.iter().next().unwrap()).collect();
        assert_eq!(tops, ["third", "long"]);
    }
}

#[test]
fn the_index_holds_no_value() {
    let scratch = tree(3);
    scratch.write(".env", "PASSWORD=swordfish-77\n");
    index(&scratch);
    for file in index_files(&scratch) {
        let bytes = std::fs::read(file).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("swordfish"));
    }
}

#[test]
fn a_key_that_a_test_has_made_is_its_own() {
    let rules = "[read, delete]\n*.key\n.env*\n/tests/real.key\nvault/\n";
    let scratch = Scratch::with(&[(".readignore", rules), ("tests/old.key", "")]);
    std::thread::sleep(Duration::from_millis(30));
    let started = Some(SystemTime::now());
    std::thread::sleep(Duration::from_millis(30));
    let held = ["a.key", "src/a.key", "tests/real.key", "tests/.env.key", "tests/vault/a.key"];
    let own = ["tests/new.key", "api/tmp/certs/a.key"];
    held.iter().chain(&own).for_each(|name| scratch.write(name, ""));
    scratch.prepare("mv tests/old.key api/tmp/moved.key");
    let policy = open(&scratch).during(Work { folder: scratch.root.clone(), started });
    let inventory = Inventory::new(&policy);
    for operation in [Operation::Read, Operation::Write, Operation::Delete] {
        let is_open =
            |name: &&str| inventory.judge(name.as_ref(), operation) == Ok(Verdict::Allowed);
        assert!(own.iter().chain(&["tests/not-yet.key"]).all(is_open), "{operation:?}");
        assert!(!held.iter().chain(&["api/tmp/moved.key"]).any(is_open), "{operation:?}");
    }
    assert_eq!(
        names(&scratch, &inventory.below("api".as_ref(), &mut |_| ())),
        ["api/tmp/moved.key"]
    );
}

#[test]
fn a_call_knows_the_start_of_a_data_set_and_all_else_beside_it() {
    let scratch = Scratch::with(&[(".readignore", "[read]\n/data/\n/deploy/a/keys/\n")]);
    for number in 0..900 {
        scratch.write(format!("data/{}/{number}.csv", number / 100), "");
    }
    let others = ["data/8/.env", "data/8/token", "deploy/a/keys/users.csv"];
    others.iter().for_each(|name| scratch.write(name, ""));
    assert_eq!(index(&scratch).len(), 903);
    let known = for_call(&scratch, &[]);
    assert_eq!(known.len(), 203);
    assert!(others.iter().all(|name| known.iter().any(|it| it.replace('\\', "/") == *name)));

    #[cfg(unix)]
    {
        std::fs::hard_link(scratch.root.join("data/8/899.csv"), scratch.root.join("copy")).unwrap();
        assert_eq!(scratch.readignore(&["match", "copy"]).status, 1);
    }
}
