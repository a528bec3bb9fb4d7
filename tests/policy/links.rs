//! Every name of a protected file is protected.

use readignore::inventory::Inventory;
use readignore::policy::Operation;

use crate::support::Scratch;
use crate::{assert_reads, open, outcome};

fn project() -> Scratch {
    Scratch::with(&[
        (".readignore", ".env\nsecrets/\n/config/prod.yml\n[delete]\nkept\n"),
        ("src/a.js", ""),
    ])
}

#[test]
fn links_to_protected_files_are_followed() {
    let scratch = project();
    scratch.prepare(
        "mkdir secrets config; touch .env config/prod.yml kept; ln -s .env one; ln -s one two; ln -s secrets vault
         ln .env src/copy; ln -s ../config src/up; ln -s absent/../src/.env dangling; ln -s kept alias; ln -s loop loop",
    );
    for path in [
        "two",
        "vault/new/file",
        "src/copy",
        "src/up/prod.yml",
        "src/up/../config/prod.yml",
        "dangling",
    ] {
        assert_reads(&scratch, &[(path, "read")]);
    }
    assert_reads(&scratch, &[("src/a.js", "allowed"), ("loop", "allowed")]);
    assert_eq!(outcome(&scratch, "alias", Operation::Delete), "allowed");
    if cfg!(target_os = "linux") {
        assert_reads(&scratch, &[("/proc/self/cwd/config/prod.yml", "read")]);
    }
}

#[test]
fn what_a_protected_name_links_to_is_protected() {
    let scratch = project();
    scratch.write("../.config/readignore/policy", "~/.ssh/id_*\n~/.aws/\n");
    scratch.prepare(
        "mkdir -p cfg api/v1 store ~/.ssh ~/dot/aws; touch cfg/real store/prod.yml store/dev.yml ~/dot/key ~/dot/aws/a
         ln -s ../../cfg/real api/v1/.env; ln -s store config; ln -s ../dot/key ~/.ssh/id_a; ln -s dot/aws ~/.aws",
    );
    for path in ["cfg/real", "store/prod.yml", "../dot/key", "../dot/aws/a"] {
        assert_reads(&scratch, &[(path, "read")]);
    }
    assert_reads(&scratch, &[("store/dev.yml", "allowed")]);
    let real = ["app/cfg/real", "app/store/prod.yml", "dot/aws/a", "dot/key"]
        .map(|path| scratch.home.join(path));
    let listing = Inventory::new(&open(&scratch).unwrap()).for_call(&[]);
    let mut listed: Vec<_> = listing.protected.iter().map(|file| file.real_path()).collect();
    listed.sort();
    assert_eq!(listed, real);
}

#[test]
fn a_large_project_finds_links_through_its_index() {
    let scratch = project();
    scratch.prepare("mkdir -p d{1..50} cfg; touch cfg/{one,two,three}; ln -s ../cfg/one d1/.env");
    assert_reads(&scratch, &[("cfg/one", "read"), ("cfg/one", "read"), ("cfg/two", "allowed")]);
    assert!(scratch.home.join(".cache/readignore").exists());
    scratch.prepare("ln -sf ../cfg/two d1/.env");
    assert_reads(&scratch, &[("cfg/one", "allowed")]);
    Inventory::new(&open(&scratch).unwrap()).for_call(&[]);
    assert_reads(&scratch, &[("cfg/two", "read")]);
    scratch.prepare("sleep 0.05; ln -s cfg/three .env");
    assert_reads(&scratch, &[("cfg/three", "read")]);
}
