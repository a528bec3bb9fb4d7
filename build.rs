//! Links the binary statically against glibc, which saves a third of a hook call's time.
//!
//! `cargo install` ignores a package's `.cargo/config.toml`, so `crt-static` cannot be asked for
//! there. Instead, linker scripts stand in for the shared libraries that rustc names.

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
    let var = |name| env::var(name).unwrap_or_default();
    let native_glibc = var("TARGET") == var("HOST") && var("TARGET").ends_with("-linux-gnu");
    let already_static = var("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !native_glibc || already_static || !["libc.a", "libgcc_eh.a"].into_iter().all(linker_finds) {
        return Ok(());
    }
    let folder = var("OUT_DIR");
    for (library, script) in STAND_INS {
        fs::write(Path::new(&folder).join(format!("lib{library}.so")), script)?;
    }
    for argument in [&format!("-L{folder}"), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

/// Some distributions ship the static archives in a package of their own.
fn linker_finds(archive: &str) -> bool {
    Command::new("cc")
        .arg(format!("-print-file-name={archive}"))
        .output()
        .is_ok_and(|output| output.stdout.starts_with(b"/"))
}
