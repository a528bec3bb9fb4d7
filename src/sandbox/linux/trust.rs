//! Makes programs inside trust the run's certificate authority, beside all that they trust outside.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::overmounts::Overmounts;
use super::run_folder::RunFolder;
use crate::sandbox::rules::LIBRARY_BUNDLE;

const SYSTEM_BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

/// Where pyenv, Poetry, Pipenv and virtualenvwrapper keep Pythons, below the home folder.
const ENVIRONMENT_FOLDERS: [&str; 4] =
    [".pyenv/versions", ".cache/pypoetry/virtualenvs", ".local/share/virtualenvs", ".virtualenvs"];

/// What a variable's file stands for, where the user has not set it.
#[derive(Clone, Copy)]
enum Unset {
    /// Its programs bring roots of their own, which it replaces.
    AllRoots,
    ExtraRoots,
    /// Its programs use the system's bundle.
    Unneeded,
}

const VARIABLES: [(&str, Unset); 12] = [
    ("SSL_CERT_FILE", Unset::AllRoots),
    ("REQUESTS_CA_BUNDLE", Unset::AllRoots),
    ("AWS_CA_BUNDLE", Unset::AllRoots),
    ("HTTPLIB2_CA_CERTS", Unset::AllRoots),
    ("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", Unset::AllRoots),
    ("NODE_EXTRA_CA_CERTS", Unset::ExtraRoots),
    ("DENO_CERT", Unset::ExtraRoots),
    ("CURL_CA_BUNDLE", Unset::Unneeded),
    ("GIT_SSL_CAINFO", Unset::Unneeded),
    ("NIX_SSL_CERT_FILE", Unset::Unneeded),
    ("PIP_CERT", Unset::Unneeded),
    ("CARGO_HTTP_CAINFO", Unset::Unneeded),
];

/// Returns the variables to set. `libraries` are the bundles that the project's packages pin.
pub fn extend(
    certificate: &str,
    libraries: &[PathBuf],
    home: &Path,
    folder: &RunFolder,
    overmounts: &mut Overmounts,
) -> io::Result<Vec<(OsString, OsString)>> {
    let extended = |name: &str, base: Option<&Path>| {
        // A bundle that cannot be read gives its programs no roots outside either.
        let roots = base.and_then(|base| fs::read(base).ok()).unwrap_or_default();
        folder.write(name, &[&roots, b"\n".as_slice(), certificate.as_bytes()].concat())
    };
    let system: BTreeSet<_> = SYSTEM_BUNDLES.iter().flat_map(fs::canonicalize).collect();
    let all_roots = extended("roots.pem", system.first().map(PathBuf::as_path))?;
    let extra_roots = extended("authority.pem", None)?;

    let mut variables = Vec::new();
    for (name, unset) in VARIABLES {
        let file = match (env::var_os(name).filter(|value| !value.is_empty()), unset) {
            (Some(theirs), _) => {
                // Through the command's view, so that naming a protected file does not reveal it.
                let seen = fs::canonicalize(&theirs).ok().filter(|it| !overmounts.hides(it));
                extended(&format!("{name}.pem"), seen.as_deref())?
            }
            (None, Unset::AllRoots) if !system.is_empty() => all_roots.clone(),
            (None, Unset::ExtraRoots) => extra_roots.clone(),
            (None, _) => continue,
        };
        variables.push((name.into(), file.into()));
    }
    for bundle in system.iter().filter(|bundle| !overmounts.hides(bundle)) {
        folder.show_at("roots.pem", bundle, &overmounts.view)?;
    }
    if !system.is_empty() {
        for bundle in libraries.iter().chain(&installed_for_python(home)) {
            replace_bundle(bundle, folder, overmounts)?;
        }
    }
    Ok(variables)
}

/// Shows our roots in place of a library's own. The package can still be removed.
pub fn replace_bundle(
    bundle: &Path,
    folder: &RunFolder,
    overmounts: &mut Overmounts,
) -> io::Result<()> {
    if bundle.is_file() && !overmounts.hides(bundle) && overmounts.shows_unprotected(bundle) {
        folder.show_at("roots.pem", bundle, &overmounts.view)?;
        overmounts.disposable.add(bundle, &rustix::fs::stat(folder.writable_path("roots.pem"))?);
    }
    Ok(())
}

/// Stripe's library ignores every variable, and may be installed outside the project.
fn installed_for_python(home: &Path) -> BTreeSet<PathBuf> {
    let listed =
        |name| env::split_paths(&env::var_os(name).unwrap_or_default()).collect::<Vec<_>>();
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let managed = ENVIRONMENT_FOLDERS.iter().flat_map(|folder| entries(home.join(folder)));
    let on_path = listed("PATH").into_iter().filter_map(|bin| Some(bin.parent()?.to_owned()));
    let prefixes: BTreeSet<_> = (["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().flat_map(listed))
        .chain([home.join(".local"), "/usr/local".into()])
        .chain(managed.map(|entry| entry.path()))
        // Listing the system's own `lib` would slow each start, and Debian's package needs nothing.
        .chain(on_path.filter(|prefix| prefix != Path::new("/usr") && prefix != Path::new("/")))
        .collect();
    let versions = prefixes.iter().flat_map(|prefix| entries(prefix.join("lib")));
    let pythons = versions.filter(|it| it.file_name().as_encoded_bytes().starts_with(b"python"));
    let packages =
        pythons.flat_map(|it| ["site-packages", "dist-packages"].map(|name| it.path().join(name)));
    let packages = packages.chain(listed("PYTHONPATH"));
    let bundles = packages.map(|folder| folder.join("stripe").join(LIBRARY_BUNDLE));
    bundles.filter(|bundle| bundle.exists()).flat_map(fs::canonicalize).collect()
}
