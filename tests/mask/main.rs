//! The mask, `peek` and `exec`. Every secret here is made up.

mod doubt;
mod environment;
#[cfg(unix)]
mod exec;
mod files;
mod loaders;
mod peek;
mod settings_output;
mod shapes;
mod spellings;
mod stream;
#[path = "../support/mod.rs"]
mod support;
mod values;

use readignore::host::Places;
use readignore::policy::Policy;
use readignore::secrets::{Mask, OutputKind};
use support::Scratch;

const TOKEN: &str = "q8Zt3LmX0vRb7NcK2wYs9HdF4gJp";

fn mask_of(project: &Scratch) -> Mask<'static> {
    let policy = Policy::open(&project.root, &Places::under_home(&project.home)).unwrap();
    Mask::for_policy(Box::leak(Box::new(policy))).unwrap()
}

/// A project with one protected file.
fn protecting(name: &str, contents: impl AsRef<[u8]>) -> Scratch {
    let project = Scratch::with(&[(".readignore", &format!("[read]\n/{name}\n"))]);
    project.write(name, contents);
    project
}

fn masked(mask: &Mask, text: &str) -> String {
    mask.apply(text).map_or_else(|| text.to_owned(), |masked| masked.text)
}

fn random_token(random: &mut fastrand::Rng, length: usize) -> String {
    std::iter::repeat_with(|| random.alphanumeric()).take(length).collect()
}

/// A PEM block of random data, and its lines.
fn pem(label: &str, seed: u64) -> (String, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let lines: Vec<String> =
        [64, 64, 64, 64, 24].map(|length| random_token(&mut random, length)).into();
    (format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", lines.join("\n")), lines)
}

/// A mask that knows no value.
fn shapes_only() -> Mask<'static> {
    mask_of(&Scratch::with(&[(".readignore", "")]))
}

/// What a stream gives for `text` in chunks of this size.
fn streamed(mask: &Mask, kind: OutputKind, text: &str, chunk_bytes: usize) -> String {
    let (mut stream, mut output) = (mask.masker().stream_of(kind), Vec::new());
    text.as_bytes().chunks(chunk_bytes).for_each(|chunk| stream.push(chunk, &mut output));
    stream.release(&mut output);
    String::from_utf8(output).unwrap()
}

/// Fails with every item that `is_right` rejects.
#[track_caller]
fn assert_all<T: std::fmt::Debug>(
    items: impl IntoIterator<Item = T>,
    is_right: impl Fn(&T) -> bool,
) {
    let wrong: Vec<T> = items.into_iter().filter(|item| !is_right(item)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
