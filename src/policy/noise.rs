//! Well-known dependency, build, cache, lock, log and version-control paths.
//!
//! Real ignore files are mostly lists of these. Treating them as secrets would break builds, so a
//! pattern that names one before any header counts as `[hide]`.

use std::path::Path;

use super::generated::Generated;

#[rustfmt::skip]
fn is_noise_name(name: &str) -> bool {
    // These hold credentials and state too, so a policy that lists one means it to be secret.
    let is_deploy_tools = matches!(name,
        ".terraform" | ".wrangler" | ".serverless" | ".aws-sam" | "cdk.out" | ".vercel");
    Generated::of(name.as_bytes()).is_some() && !is_deploy_tools || matches!(name,
        // Dependencies
        "jspm_packages" | "web_modules" | "pods" | "carthage" | "vcpkg_installed" | "deps"
        | ".pnp" | ".pnp.js" | ".pnp.cjs" | ".pnp.*" | ".npm" | ".bundle" | ".eggs" | "eggs"
        | "develop-eggs" | "wheels" | "python-wheels" | "__pypackages__" | ".python"
        | ".installed.cfg" | ".pub-cache" | ".pixi" | "venv.bak"
        // Build output
        | "builds" | "dist-ssr" | "dist-newstyle" | "sdist" | "bin" | "lib" | "lib64" | "parts"
        | "var" | "x64" | "x86" | "debug" | "release" | "classes" | "generated"
        | "generated-sources" | "cmakefiles" | "cmakecache.txt" | "compile_commands.json"
        | "deriveddata" | "_site" | "storybook-static" | ".docusaurus" | ".astro" | ".angular"
        | ".expo" | ".vite" | ".nb-gradle" | "nbbuild" | "nbdist" | ".apt_generated"
        | ".apt_generated_tests" | "zig-out" | "bazel-*" | "tags" | "gtags" | "cscope.out"
        // Test output
        | ".coverage" | ".coverage.*" | "coverage.xml" | "htmlcov" | ".nyc_output"
        | "test-results" | "playwright-report" | "jacoco" | "jacoco.exec" | ".hypothesis"
        | ".scannerwork" | ".sonarqube"
        // Caches, logs and scratch space
        | "cache" | "caches" | ".ccache" | ".eslintcache" | ".stylelintcache"
        | ".ipynb_checkpoints" | "log" | "logs" | "temp" | ".tmp" | ".temp"
        // Locks
        | "package-lock.json" | "npm-shrinkwrap.json" | "pnpm-lock.yaml" | "go.sum"
        | "packages.lock.json" | "package.resolved" | "*-lock.json" | "*-lock.yaml"
        // Version control, editors and desktops
        | ".bzr" | "cvs" | ".idea" | ".vscode" | ".vs" | ".settings" | ".classpath" | ".project"
        | "xcuserdata" | "thumbs.db" | "ehthumbs.db" | "desktop.ini" | "._*" | ".spotlight-v100"
        | ".trashes" | "*~")
        || name.starts_with("cmake-build-")
        || name.starts_with('.') && (name.ends_with("-cache") || name.ends_with("_cache"))
}

#[rustfmt::skip]
fn is_noise_extension(extension: &str) -> bool {
    matches!(extension,
        "log" | "lock" | "lockb" | "pid" | "tmp" | "temp" | "cache" | "swp" | "swo" | "sw"
        | "ds_store" | "map" | "tsbuildinfo" | "lcov" | "gcda" | "gcno" | "pyc" | "pyo" | "pyd"
        | "py[cod]" | "py[codz]" | "py[co]" | "egg" | "egg-info" | "whl" | "class" | "jar" | "war"
        | "ear" | "o" | "a" | "so" | "ko" | "d" | "obj" | "lib" | "rlib" | "dll" | "dylib" | "exe"
        | "elf" | "pdb" | "ilk" | "pch" | "dsym" | "apk" | "aab" | "nupkg" | "beam" | "iml"
        | "iws" | "ipr" | "suo")
}

/// Whether a pattern, relative to `base`, names noise and nothing that sounds secret.
pub(super) fn is_noise(glob: &str, base: &Path) -> bool {
    let Some(name) = glob.rsplit('/').find(|part| !matches!(*part, "*" | "**" | "*.*")) else {
        return false;
    };
    let folded;
    let name = if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        folded = fold_case(name);
        &folded
    } else {
        name
    };
    // `env` holds a Python environment in some projects, and keys in others.
    let is_known = name == "env"
        && base.join(glob.trim_matches(['*', '/'])).join("pyvenv.cfg").exists()
        || is_noise_name(name)
        || has_noise_extension(name);
    is_known && !sounds_secret(glob)
}

fn has_noise_extension(name: &str) -> bool {
    let mut endings = name.rsplit('.').map(|ending| ending.trim_end_matches(['*', '?']));
    let count = name.bytes().filter(|&byte| byte == b'.').count();
    match (endings.next(), endings.next()) {
        // Rotated logs, versioned libraries and minified code.
        (Some("" | "[0-9]"), Some("log" | "so")) | (Some("js" | "css"), Some("min" | "bundle")) => {
            count > 1
        }
        (Some(last), Some(_)) => is_noise_extension(last),
        _ => false,
    }
}

/// Lower case, with `[Bb]in` read as `bin`.
fn fold_case(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    match name.as_bytes() {
        [b'[', first, second, b']', ..] if first == second && first.is_ascii() => {
            format!("{}{}", &name[1..2], &name[4..])
        }
        _ => name,
    }
}

fn sounds_secret(glob: &str) -> bool {
    let glob = glob.to_ascii_lowercase();
    ["secret", "credential", "password", "token", "private", "key", "vault", ".env"]
        .iter()
        .any(|word| glob.contains(word))
}
