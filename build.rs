//! Linker settings. startup/README.md says why the binary's functions are ordered on Linux.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=startup/hot-functions.txt");
    if var("CARGO_CFG_TARGET_OS") == "windows" {
        enlarge_stack();
    }
    if var("TARGET") != var("HOST") {
        return Ok(());
    }
    let out_dir = PathBuf::from(var("OUT_DIR"));
    // Not every linker that a user may choose takes the script.
    let has_usual_linker =
        var("RUSTC_LINKER").is_empty() && !var("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if var("TARGET").ends_with("-linux-gnu") && var("PROFILE") == "release" && has_usual_linker {
        group_hot_functions(&out_dir)?;
    }
    #[cfg(unix)]
    link_usual_path(&out_dir)?;
    Ok(())
}

fn var(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The limits on nesting assume the 8 MiB of other systems, and Windows gives one.
fn enlarge_stack() {
    let option = if var("CARGO_CFG_TARGET_ENV") == "msvc" { "/STACK:" } else { "-Wl,--stack," };
    println!("cargo::rustc-link-arg-bins={option}{}", 8 << 20);
}

/// A call runs a small part of the code, and pays a page fault for each place that it lies in. A
/// name that is out of date costs a little speed and nothing else.
fn group_hot_functions(out_dir: &Path) -> io::Result<()> {
    let names = include_str!("startup/hot-functions.txt").lines();
    let names: Vec<_> = names.filter(|line| !line.starts_with('#')).collect();
    let section = |kind: &str| {
        let input = |name: &&str| {
            if name.starts_with("_R") || *name == "main" {
                format!("*(.{kind}.{name}* .{kind}.unlikely.{name}*)\n")
            } else {
                // An object file of the C library.
                format!("*{name}(.{kind} .{kind}.*)\n")
            }
        };
        let inputs: String = names.iter().map(input).collect();
        format!("SECTIONS {{ .{kind}.hook : {{\n{inputs}}} }} INSERT BEFORE .{kind};\n")
    };
    let script = out_dir.join("hot.ld");
    fs::write(&script, section("text") + &section("rodata"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

/// `.cargo/config.toml` names a target, which moves the binary to `target/TRIPLE/PROFILE`. A link
/// keeps it at `target/PROFILE/readignore` too, where people and scripts look for it.
#[cfg(unix)]
fn link_usual_path(out_dir: &Path) -> io::Result<()> {
    let parts: Vec<_> = out_dir.iter().rev().collect();
    let [_out, _package, _build, profile, triple, ..] = parts[..] else { return Ok(()) };
    let Some(target_dir) = out_dir.ancestors().nth(5) else { return Ok(()) };
    let link = target_dir.join(profile).join("readignore");
    if triple != var("TARGET").as_str() || !target_dir.join(profile).is_dir() {
        return Ok(());
    }
    if link.symlink_metadata().is_ok() {
        fs::remove_file(&link)?;
    }
    std::os::unix::fs::symlink(Path::new("..").join(triple).join(profile).join("readignore"), link)
}
