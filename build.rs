//! Links the binary so that it starts quickly on Linux, where starting is most of a hook call.

use std::{env, fs, io, path::Path, process::Command};

const STAND_INS: [(&str, &str); 7] = [
    ("c", "GROUP(-l:libc.a -l:libgcc.a -l:libgcc_eh.a)"),
    ("gcc_s", "GROUP(-l:libgcc_eh.a -l:libgcc.a)"),
    ("m", "INPUT(-l:libm.a)"),
    ("dl", "INPUT(-l:libdl.a)"),
    ("pthread", "INPUT(-l:libpthread.a)"),
    ("rt", "INPUT(-l:librt.a)"),
    ("util", "INPUT(-l:libutil.a)"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=hot-functions.txt");
    if var("TARGET") != var("HOST") || !var("TARGET").ends_with("-linux-gnu") {
        return Ok(());
    }
    if !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && ["libc.a", "libgcc_eh.a"].into_iter().all(linker_finds)
    {
        link_statically()?;
    }
    // Not every linker that a user may choose takes the script.
    if var("PROFILE") == "release"
        && var("RUSTC_LINKER").is_empty()
        && !var("CARGO_ENCODED_RUSTFLAGS").contains("link")
    {
        group_hot_functions()?;
    }
    Ok(())
}

fn var(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Saves a third of a call. `cargo install` ignores a package's `.cargo/config.toml`, so
/// `crt-static` cannot be asked for there. Instead, linker scripts stand in for the shared
/// libraries that rustc names.
fn link_statically() -> io::Result<()> {
    let folder = var("OUT_DIR");
    for (library, script) in STAND_INS {
        fs::write(Path::new(&folder).join(format!("lib{library}.so")), script)?;
    }
    for argument in [&format!("-L{folder}"), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// A call runs a small part of the code, and pays a page fault for each place that it lies in. A
/// name that is out of date costs a little speed and nothing else.
fn group_hot_functions() -> io::Result<()> {
    let names = include_str!("hot-functions.txt").lines().filter(|line| !line.starts_with('#'));
    let section = |kind: &str| {
        let inputs = names.clone().map(|name| match name.starts_with("libc.a:") {
            true => format!("*{name}(.{kind} .{kind}.*)\n"),
            false => format!("*(.{kind}.{name}* .{kind}.unlikely.{name}*)\n"),
        });
        format!(
            "SECTIONS {{ .{kind}.hook : {{\n{}}} }} INSERT BEFORE .{kind};\n",
            inputs.collect::<String>()
        )
    };
    let script = Path::new(&var("OUT_DIR")).join("hot.ld");
    fs::write(&script, section("text") + &section("rodata"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

/// Some distributions ship the static archives in a package of their own.
fn linker_finds(archive: &str) -> bool {
    Command::new("cc")
        .arg(format!("-print-file-name={archive}"))
        .output()
        .is_ok_and(|output| output.stdout.starts_with(b"/"))
}
