//! Users' lines in `/etc/passwd`. The C library would ask the name service, whose modules crash a
//! static binary.

use super::text::read_text;

pub struct Account {
    pub home: String,
    pub shell: String,
}

impl Account {
    /// `None` for a user whom a directory service holds, and so always outside Linux.
    #[cfg(target_os = "linux")]
    pub fn own() -> Option<Self> {
        let own_id = rustix::process::getuid().as_raw().to_string();
        Self::find(|_, id| id == own_id)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn own() -> Option<Self> {
        None
    }

    pub fn named(user: &str) -> Option<Self> {
        Self::find(|name, _| name == user)
    }

    fn find(is_wanted: impl Fn(&str, &str) -> bool) -> Option<Self> {
        let accounts = read_text("/etc/passwd".as_ref()).ok()?;
        accounts.lines().find_map(|line| match line.split(':').collect::<Vec<_>>()[..] {
            [name, _, id, _, _, home, shell] if is_wanted(name, id) => {
                Some(Self { home: home.to_owned(), shell: shell.to_owned() })
            }
            _ => None,
        })
    }
}
