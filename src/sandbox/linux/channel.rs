//! Messages and descriptors between two processes.
//!
//! It uses `sendmsg` and `recvmsg` alone, since agents' sandboxes refuse `sendto` and `shutdown`.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MOST_DESCRIPTORS: usize = 3;
/// Above the largest twin, with every byte escaped.
const LONGEST_MESSAGE: usize = 128 << 20;

pub struct Channel(UnixStream);

impl Channel {
    pub fn pair() -> io::Result<(Self, Self)> {
        UnixStream::pair().map(|(one, other)| (Self(one), Self(other)))
    }

    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd]) -> io::Result<()> {
        let body = serde_json::to_vec(message)?;
        let bytes = [&(body.len() as u32).to_ne_bytes(), body.as_slice()].concat();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(descriptors));
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            let send = || sendmsg(self, &[IoSlice::new(rest)], &mut control, SendFlags::NOSIGNAL);
            rest = &rest[retry_on_intr(send)?..];
            control.clear();
        }
        Ok(())
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        self.receive_at_most(LONGEST_MESSAGE)
    }

    pub fn receive_at_most<T: DeserializeOwned>(
        &self,
        most_bytes: usize,
    ) -> io::Result<(T, Vec<OwnedFd>)> {
        let (mut length, mut descriptors) = ([0; 4], Vec::new());
        self.fill(&mut length, &mut descriptors)?;
        let length = u32::from_ne_bytes(length) as usize;
        if length > most_bytes {
            return Err(io::Error::new(ErrorKind::InvalidData, "the message is too long"));
        }
        let mut body = vec![0; length];
        self.fill(&mut body, &mut descriptors)?;
        Ok((serde_json::from_slice(&body)?, descriptors))
    }

    /// A message that has already arrived.
    pub fn waiting<T: DeserializeOwned>(&self) -> Option<T> {
        self.0.set_nonblocking(true).ok()?;
        self.receive().ok().map(|(message, _)| message)
    }

    /// Sends a message, and waits for its answer.
    pub fn ask<T: DeserializeOwned>(
        &self,
        message: &impl Serialize,
        descriptors: &[BorrowedFd],
    ) -> io::Result<T> {
        self.send(message, descriptors)?;
        self.receive().map(|(answer, _)| answer)
    }

    fn fill(&self, mut buffer: &mut [u8], descriptors: &mut Vec<OwnedFd>) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MOST_DESCRIPTORS))];
        while !buffer.is_empty() {
            let mut control = RecvAncillaryBuffer::new(&mut space);
            let received = retry_on_intr(|| {
                recvmsg(self, &mut [IoSliceMut::new(buffer)], &mut control, RecvFlags::CMSG_CLOEXEC)
            })?;
            for message in control.drain() {
                if let RecvAncillaryMessage::ScmRights(sent) = message {
                    descriptors.extend(sent);
                }
            }
            descriptors.truncate(MOST_DESCRIPTORS);
            if received.bytes == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            buffer = &mut buffer[received.bytes..];
        }
        Ok(())
    }
}

/// The descriptors that a message must come with.
pub fn exactly<const N: usize>(descriptors: Vec<OwnedFd>) -> io::Result<[OwnedFd; N]> {
    descriptors.try_into().map_err(|_| ErrorKind::InvalidData.into())
}

impl From<UnixStream> for Channel {
    fn from(socket: UnixStream) -> Self {
        Self(socket)
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
