//! What the sandbox adds so that programs can work with stand-ins: routes, trust, sockets and
//! shims.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};

use super::calls::{Call, Calls};
use super::channel::Channel;
use super::messages::{Order, Reply, Routing};
use super::network::{self, Network};
use super::overmounts::Overmounts;
use super::run_folder::{RunFolder, SERVICE_SOCKET, SSH_SOCKET, STAND_INS};
use super::view::View;
use super::{shims, ssh_config, trust};
use crate::host::printable;
use crate::sandbox::error::{Attempt, Result};

pub struct Additions {
    folder: RunFolder,
    /// None if nothing is brokered.
    network: Option<Network>,
}

/// What they are made from.
pub struct Sources<'a> {
    pub home: &'a Path,
    pub library_bundles: &'a [PathBuf],
    pub run_outside: &'a [String],
    /// Whether a `[use]` file may appear during the run, when no variable can be added.
    pub expects_twins: bool,
}

impl Additions {
    /// Adds the variables that the command needs for them to `variables`.
    pub fn create(
        sources: &Sources,
        overmounts: &mut Overmounts,
        variables: &mut Vec<(OsString, OsString)>,
    ) -> Result<Option<Self>> {
        let routing = routing(&overmounts.outside).to("start its broker")?;
        let folder = RunFolder::create(&overmounts.view, &mut overmounts.placeholders);
        let Some(folder) = folder.to("mount its own folder")? else {
            eprintln!(
                "readignore: no temporary folder can be written, so no secret is brokered and git \
                 is not checked."
            );
            return Ok(None);
        };
        for note in &routing.notes {
            eprintln!("readignore: {}", printable(note));
        }
        let listen = || {
            let sockets = [folder.listen(SERVICE_SOCKET)?, folder.listen(SSH_SOCKET)?];
            overmounts.outside.send(&Order::Listen, &sockets.each_ref().map(AsFd::as_fd))
        };
        match listen() {
            // An outer sandbox with no network refuses `bind`, as it would each `connect`.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
            Ok(()) if routing.has_ssh_keys => {
                variables.push(("SSH_AUTH_SOCK".into(), folder.path.join(SSH_SOCKET).into()));
            }
            listening => listening.to("open its sockets")?,
        }
        ssh_config::show_as_own(sources.home, &folder, overmounts).to("prepare ssh's settings")?;
        let has_stand_ins = !routing.stand_ins.is_empty() || sources.expects_twins;
        shims::mounting::mount(has_stand_ins, sources.run_outside, &folder, overmounts)
            .to("mount its shims")?;

        let mut network = None;
        let has_routes = !routing.aliases.is_empty() || !routing.addresses.is_empty();
        if let Some(certificate) = &routing.certificate
            && (has_stand_ins || has_routes)
        {
            let (bundles, home) = (sources.library_bundles, sources.home);
            let trusting = trust::extend(certificate, bundles, home, &folder, overmounts);
            variables.extend(trusting.to("add its certificate")?);
            variables.extend(network::proxy_exceptions(&routing));
            let created = Network::create(&routing, &folder, &overmounts.view);
            network = Some(created.to("route the brokered hosts")?);
        }
        let mut additions = Self { folder, network };
        additions.show(&routing, &overmounts.view).to("list the stand-ins")?;
        overmounts.twins.has_new = false;
        Ok(Some(additions))
    }

    pub fn redirects_connections(&self) -> bool {
        self.network.is_some()
    }

    /// Takes up the secrets of new and changed twins.
    pub fn refresh(&mut self, overmounts: &Overmounts) -> io::Result<()> {
        match routing(&overmounts.outside) {
            Ok(routing) => self.show(&routing, &overmounts.view),
            Err(_) => self.stop_redirecting(),
        }
    }

    /// From now on brokered hosts are reached directly, and get stand-ins.
    pub fn stop_redirecting(&mut self) -> io::Result<()> {
        let Some(mut network) = self.network.take() else { return Ok(()) };
        network.update(&Routing::default(), &self.folder)
    }

    pub fn hands_over(&self, connect: &Call, calls: &Calls, outside: &Channel) -> bool {
        self.network.as_ref().is_some_and(|network| network.hands_over(connect, calls, outside))
    }

    /// Extends a certificate bundle that a package has brought during the run.
    pub fn trust(&self, bundle: &Path, overmounts: &mut Overmounts) -> io::Result<()> {
        if self.network.is_some() {
            trust::replace_bundle(bundle, &self.folder, overmounts)
        } else {
            Ok(())
        }
    }

    pub fn descriptors(&self) -> [BorrowedFd<'_>; 3] {
        self.folder.descriptors()
    }

    fn show(&mut self, routing: &Routing, view: &View) -> io::Result<()> {
        self.folder.write(STAND_INS, &serde_json::to_vec(&routing.stand_ins)?)?;
        let Some(network) = &mut self.network else { return Ok(()) };
        if !routing.domains.is_empty() {
            network.put_name_server_first(&self.folder, view)?;
        }
        network.update(routing, &self.folder)
    }
}

fn routing(outside: &Channel) -> io::Result<Routing> {
    outside.ask::<Reply<Routing>>(&Order::Routing, &[])?.map_err(io::Error::other)
}
