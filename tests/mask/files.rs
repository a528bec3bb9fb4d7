//! Which files the values come from.

use readignore::host::Places;
use readignore::policy::Policy;
use readignore::secrets::Collector;

use crate::support::Scratch;
use crate::{TOKEN, mask_of, masked, protecting, random_token};

#[test]
fn only_read_rules_give_values() {
    let project = Scratch::with(&[
        (".readignore", "[read]\n.env\n~/.netrc\n[edit]\nlocked.env\n[hide]\nnoise.env\n"),
        ("services/api/.env", "API_KEY=nested-7x1"),
        ("../.netrc", "machine example.com password home-7x2"),
        ("locked.env", "API_KEY=locked-7x3"),
        ("noise.env", "API_KEY=noise-7x4"),
    ]);
    assert_eq!(
        masked(&mask_of(&project), "nested-7x1 home-7x2 locked-7x3 noise-7x4"),
        "[readignore:masked API_KEY in services/api/.env] [readignore:masked password in \
         ~/.netrc] locked-7x3 noise-7x4"
    );
}

#[test]
fn a_value_in_a_readable_template_is_no_secret() {
    let project = Scratch::with(&[
        (".readignore", ".env\n.env.*\n!.env.example\n"),
        (".env", "A_SECRET=shared-7x1\nB_SECRET=hidden-7x2\nDB=pg://shop:devpass1@db/shop\n"),
        (".env.example", "A_SECRET=shared-7x1\nDB=pg://shop:devpass1@localhost/shop\n"),
        (".env.sample", "B_SECRET=hidden-7x2\n"),
    ]);
    let mask = mask_of(&project);
    assert_eq!(mask.apply("shared-7x1 devpass1"), None);
    assert!(mask.apply("hidden-7x2").is_some());
}

#[test]
fn protected_data_is_bounded_and_crowds_out_no_secret() {
    let project = Scratch::with(&[
        (".readignore", "[read]\ndata/\n"),
        ("data/z/z/.env", &format!("API_KEY={TOKEN}")),
    ]);
    let mut random = fastrand::Rng::with_seed(5);
    let rows: Vec<String> = (0..50_000).map(|_| random_token(&mut random, 32)).collect();
    project.write("data/rows.txt", rows.join("\n"));
    project.write("data/rows.json", serde_json::to_string(&rows).unwrap());
    (0..600).for_each(|index| project.write(format!("data/{index}.dat"), "one\ntwo\n"));
    let mask = mask_of(&project);
    assert!(mask.apply(TOKEN).is_some());
    assert_eq!(mask.apply(&rows[49_999]), None);
    assert!(mask.gaps().iter().any(|gap| gap.path.ends_with("data/rows.json")));
}

#[test]
fn many_keys_that_start_alike_and_one_that_is_huge() {
    let mut random = fastrand::Rng::with_seed(10);
    let mut keys: Vec<String> = (0..3000)
        .map(|index| format!("shop_live_{}", random_token(&mut random, 3 + index % 20)))
        .collect();
    keys.push(random_token(&mut random, 100_000));
    let text: String = keys.iter().map(|key| format!("A_TOKEN={key}\n")).collect();
    let output = masked(&mask_of(&protecting(".env", text)), &keys.join(" "));
    assert_eq!(output.replace("[readignore:masked A_TOKEN in .env]", "").trim(), "");
}

#[test]
fn a_marker_never_names_a_key_that_is_a_secret() {
    let text = format!("{{\"{TOKEN}\": {{\"password\": \"hunter2\"}}}}");
    let project = Scratch::with(&[(".readignore", "*.json\n"), ("a]b.json", &text)]);
    assert_eq!(
        masked(&mask_of(&project), "hunter2"),
        "[readignore:masked <hidden>.password in a?b.json]"
    );
}

#[test]
fn the_end_of_a_large_state_file() {
    // The second is too large to parse, and is skimmed.
    for count in [12_000, 60_000] {
        let resources = r#"{"name": "web", "region": "north", "size": 2},"#.repeat(count);
        let state = format!(r#"{{"resources": [{resources} {{"password": "Juniper4821"}}]}}"#);
        let mask = mask_of(&protecting("terraform.tfstate", state));
        assert!(mask.apply("Juniper4821").is_some() && mask.gaps().is_empty());
    }
}

#[test]
fn thousands_of_token_files_and_a_deep_dotenv() {
    let project =
        Scratch::with(&[(".readignore", "tokens/\n.env\n"), ("a/b/c/d/.env", "PASS=Juniper4821")]);
    let mut random = fastrand::Rng::with_seed(17);
    let tokens: Vec<String> = (0..5100).map(|_| random_token(&mut random, 32)).collect();
    for (index, token) in tokens.iter().enumerate() {
        project.write(format!("tokens/{index}.{}", ["token", "txt"][index % 2]), token);
    }
    let text = format!("Juniper4821 {}", tokens.join(" "));
    assert_eq!(mask_of(&project).masker().find(text.as_bytes()).len(), 1 + tokens.len());
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_a_gap_and_takes_nothing_from_the_rest() {
    use readignore::secrets::{Gap, GapCause};

    let project = Scratch::with(&[(".readignore", ".env\n"), ("api/.env", "PASS=Juniper4821")]);
    project.prepare("mkfifo .env");
    let mask = mask_of(&project);
    assert_eq!(mask.gaps(), [Gap { path: project.root.join(".env"), cause: GapCause::Pipe }]);
    assert!(mask.apply("Juniper4821").is_some());
}

#[test]
fn a_second_look_adds_new_values_and_keeps_the_old() {
    let project = protecting(".env", "PASS=Juniper4821");
    let policy = Policy::open(&project.root, &Places::under_home(&project.home)).unwrap();
    let mut collector = Collector::new(&policy);
    assert!(collector.refresh(&[]).unwrap() && !collector.refresh(&[]).unwrap());
    project.write(".env", "PASS=Lantern7305");
    assert!(collector.refresh(&[]).unwrap());
    assert_eq!(collector.finish().find(b"Juniper4821 Lantern7305").len(), 2);
}
