//! Real values in, stand-ins out.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use super::copies::{self, Copies};
use super::ssh_agent::SshAgent;
use crate::broker::{self, Broker, Twin, Unbound};
use crate::sandbox::linux::messages::{Reply, Routing, TwinText};
use crate::sandbox::linux::real_files::rewrite;
use crate::secrets::edit::{self, Edit, NewValue};

/// A shorter stand-in may be in a text by chance.
const SHORTEST_TELLING_BYTES: usize = 8;
const MOST_NAMES_IN_A_NOTE: usize = 6;

pub struct Values<'a> {
    broker: Option<&'a Broker>,
    ssh_agent: &'a SshAgent,
    /// Those that hold a secret, with their stand-ins.
    pub variables: Vec<(String, String)>,
    stand_ins: BTreeSet<String>,
    copies: Copies,
}

impl<'a> Values<'a> {
    pub fn new(broker: Option<&'a Broker>, ssh_agent: &'a SshAgent, real: &[String]) -> Self {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let inherited = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        let inherited: Vec<_> = inherited.filter(|(name, _)| !real.contains(name)).collect();
        if let Some(broker) = broker {
            broker.load_variables(&inherited);
        }
        let variables = broker::stand_ins_for(&inherited);
        let shown = variables.iter().map(|(_, value)| value.clone());
        let stand_ins = shown.filter(|value| value.len() >= SHORTEST_TELLING_BYTES).collect();
        Self { broker, ssh_agent, variables, stand_ins, copies: Copies::default() }
    }

    /// None if the file must be denied.
    pub fn twin(&mut self, path: &Path, file: &File, is_brokered: bool) -> Option<TwinText> {
        let bytes = contents_of(file).ok()?;
        let twin = Twin::new(path, &bytes);
        let (mut hides_a_secret, mut holds_stand_in) = (false, false);
        for secret in twin.iter().flat_map(|twin| &twin.withheld).map(|it| &it.credential) {
            if self.is_in(&secret.real) {
                holds_stand_in = true;
            } else if secret.real != secret.stand_in {
                hides_a_secret = true;
                if secret.stand_in.len() >= SHORTEST_TELLING_BYTES {
                    self.stand_ins.insert(secret.stand_in.clone());
                }
            }
        }
        self.copies.note(path, holds_stand_in.then_some(&bytes), hides_a_secret);
        if let Some(broker) = self.broker
            && is_brokered
            && !copies::is_set_aside(path)
        {
            broker.load_file(path, if holds_stand_in && !hides_a_secret { b"" } else { &bytes });
            self.ssh_agent.offer(path, &bytes);
        }
        Some(TwinText { text: twin.ok()?.text, hides_a_secret })
    }

    pub fn edit(&self, path: &Path, file: &File, edit: &Edit) -> Reply<bool> {
        if let Some(NewValue::Given(value) | NewValue::Typed(value)) = &edit.value
            && self.is_in(value)
        {
            return Err("the value is a stand-in, and not the secret that it stands for".to_owned());
        }
        let old = contents_of(file).map_err(|error| error.to_string())?;
        let new = edit::apply(path, &old, edit).map_err(|error| error.to_string())?;
        if new != old {
            rewrite(file, &old, &new).map_err(|error| error.to_string())?;
        }
        Ok(new != old)
    }

    /// Returns what to tell the user.
    pub fn set_copies_aside(&mut self, project: &Path, started: SystemTime) -> Vec<String> {
        for (path, file) in self.copies.suspects_beside(project, started) {
            self.twin(&path, &file, false);
        }
        self.copies.set_aside()
    }

    pub fn describe(&self, routing: &mut Routing) {
        routing.stand_ins.clone_from(&self.stand_ins);
        routing.has_ssh_keys = self.ssh_agent.has_keys();
        if let Some(broker) = self.broker {
            routing.certificate = Some(broker.certificate_pem());
            routing.notes = notes(&broker.unbound());
        }
    }

    /// Whether a stand-in is in this text.
    fn is_in(&self, text: &str) -> bool {
        self.stand_ins.contains(text)
            || self.stand_ins.iter().any(|it| it.len() < text.len() && text.contains(it))
    }
}

/// One byte past the limit, so that the parser refuses a larger file.
fn contents_of(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(edit::LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn notes(unbound: &[Unbound]) -> Vec<String> {
    let mut notes = Vec::new();
    let mut names = BTreeSet::new();
    for secret in unbound {
        match &secret.encryption_key {
            Some(key) => notes.push(format!(
                "the database of {} is not brokered: {} is a stand-in, so the app could write data \
                 that the real key cannot read. `readignore allow` binds it all the same.",
                secret.origin.key, key.key
            )),
            None => drop(names.insert(secret.origin.key.as_str())),
        }
    }
    if !names.is_empty() {
        let shown: Vec<_> = names.iter().copied().take(MOST_NAMES_IN_A_NOTE).collect();
        let rest = match names.len() - shown.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        notes.push(format!(
            "no host is known for {}{rest}, so programs get a stand-in that works nowhere. \
             `readignore allow` binds a secret to a host.",
            shown.join(", ")
        ));
    }
    notes
}
