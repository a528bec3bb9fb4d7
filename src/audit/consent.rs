//! Lets the user pass one refused call.
//!
//! A hook notes each refusal that the user could overrule, `readignore allow` turns one into a
//! grant, and the hook that next meets the very same call uses the grant up. Only `allow` writes to
//! the folder of grants, so the sandbox can keep that read-only.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::line_file::{LineFile, make_private_folder, may_grow_to};
use super::summary::summary;
use crate::guard::{Guard, Masking, Refusal, ToolCall};
use crate::host::{Places, files, trace};

/// How long a grant waits for its call.
pub const GRANT_LIFE: Duration = Duration::from_secs(10 * 60);
const REFUSAL_LIFE: Duration = Duration::from_secs(24 * 60 * 60);
const REFUSALS: LineFile =
    LineFile { name: "refusals", rotation_bytes: 128 << 10, record_start: r#"{"digest":"# };
const LARGEST_RECORD: usize = 1 << 20;

/// A refusal that the user could overrule. It holds no secret value.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RefusedCall {
    digest: String,
    pub time: SystemTime,
    pub agent: String,
    pub tool: String,
    pub folder: String,
    /// The command or the file operation, masked.
    pub summary: String,
    pub path: Option<String>,
    pub rule: Option<String>,
    pub is_masked: bool,
    is_granted: bool,
}

#[derive(Serialize, Deserialize)]
struct Grant {
    time: SystemTime,
}

/// The folder that nothing but `readignore allow` may write to.
pub fn grants_folder(places: &Places) -> PathBuf {
    places.state.join("grants")
}

fn uses_folder(places: &Places) -> PathBuf {
    places.state.join("used-grants")
}

/// The message for a refusal. If the user could overrule it, it is noted and the message says so.
pub fn offer(guard: &Guard, agent: &str, call: &ToolCall, refusal: &Refusal) -> String {
    if !refusal.can_be_allowed() || !guard.is_users_to_allow(call) {
        return refusal.message(&call.cwd);
    }
    let refused = RefusedCall {
        digest: digest(agent, call),
        time: SystemTime::now(),
        agent: agent.to_owned(),
        tool: call.tool.clone(),
        folder: call.cwd.display().to_string(),
        summary: summary(guard.policy(), call, refusal.path()),
        path: refusal.path().map(|path| path.display().to_string()),
        rule: refusal.rule(),
        is_masked: call.masking == Masking::On,
        is_granted: false,
    };
    match REFUSALS.append(guard.policy().places(), &refused) {
        Ok(()) => refusal.message_with_allow(&call.cwd),
        Err(error) => {
            trace!("the refusal cannot be noted for `allow`: {error}");
            refusal.message(&call.cwd)
        }
    }
}

/// Uses up the grant for a refused call, and says whether there was one. `call_id` tells the call
/// from an equal later one, so that each of several hooks can pass it.
pub fn take(guard: &Guard, agent: &str, call: &ToolCall, call_id: Option<&str>) -> bool {
    let (places, digest) = (guard.policy().places(), digest(agent, call));
    let Some(Grant { time }) = load(&grants_folder(places).join(&digest)) else { return false };
    let is_fresh = time.elapsed().is_ok_and(|age| age <= GRANT_LIFE);
    // The rules may have changed since the refusal.
    if !is_fresh || !guard.is_users_to_allow(call) {
        trace!("a grant does not count, fresh: {is_fresh}");
        return false;
    }
    let user = call_id.map(|id| hex::encode(Sha256::digest(id)));
    let name = hex::encode(Sha256::digest(format!("{digest}{time:?}")));
    let (folder, path) = (uses_folder(places), uses_folder(places).join(name));
    // Of hooks that race, exactly one makes the file.
    let is_first = draft(&folder, &user).is_ok_and(|file| file.persist_noclobber(&path).is_ok());
    trace!("a grant was found, unused: {is_first}");
    is_first || user.is_some() && load(&path) == Some(user)
}

/// The noted refusals, the latest first.
pub fn latest(places: &Places) -> io::Result<Vec<RefusedCall>> {
    let mut calls: Vec<RefusedCall> = REFUSALS.read(places)?;
    calls.reverse();
    let mut seen = BTreeSet::new();
    calls.retain(|call| seen.insert(call.digest.clone()) && !call.is_granted);
    // A digest becomes a file's name.
    calls.retain(|call| call.digest.bytes().all(|byte| byte.is_ascii_hexdigit()));
    calls.retain(|call| !call.time.elapsed().is_ok_and(|age| age > REFUSAL_LIFE));
    Ok(calls)
}

/// Lets a call through once, within [`GRANT_LIFE`].
pub fn grant(places: &Places, call: &RefusedCall) -> io::Result<()> {
    let folder = grants_folder(places);
    // A grant goes before the record of its use does.
    prune(&folder, GRANT_LIFE);
    prune(&uses_folder(places), REFUSAL_LIFE);
    draft(&folder, &Grant { time: SystemTime::now() })?.persist(folder.join(&call.digest))?;
    REFUSALS.append(places, &RefusedCall { is_granted: true, ..call.clone() })
}

fn digest(agent: &str, call: &ToolCall) -> String {
    hex::encode(Sha256::digest(format!("{agent:?}{call:?}")))
}

/// `None` for whatever is not a whole record, which then grants nothing.
fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&files::read(path, LARGEST_RECORD).ok()??).ok()
}

/// A file for this user alone, which is yet to get its name.
fn draft(folder: &Path, record: &impl Serialize) -> io::Result<tempfile::NamedTempFile> {
    make_private_folder(folder)?;
    let bytes = serde_json::to_vec(record)?;
    if !may_grow_to(bytes.len() as u64) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&bytes)?;
    Ok(file)
}

/// Removes old files. One that stays is only clutter, so failures are passed over.
fn prune(folder: &Path, life: Duration) {
    let age = |path: &Path| path.symlink_metadata().ok()?.modified().ok()?.elapsed().ok();
    for path in files::list(folder).into_iter().flatten().map(|listed| folder.join(listed.name)) {
        if age(&path).is_some_and(|age| age > life) {
            let _ = fs::remove_file(path);
        }
    }
}
