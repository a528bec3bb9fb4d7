//! `readignore run`.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::policy::Policy;
use crate::sandbox::{self, Request};

/// Run a command in a sandbox where the kernel enforces the policy
///
/// No process that the command starts can open a [read] file, or change an [edit] file, a policy
/// file or readignore's hooks. Everything else, the network included, works as usual.
#[derive(clap::Args)]
#[command(
    after_help = "If your app loads .env itself, it gets \"Permission denied\" too. Let programs read it:\n  \
                        readignore run --allow-read .env -- claude"
)]
pub struct Args {
    /// Let programs read the protected files that match PATTERN; hooks still keep them from the
    /// agent
    #[arg(long, value_name = "PATTERN")]
    allow_read: Vec<String>,
    /// Also hide the checkout's own agent hooks, plugins and settings
    #[arg(long)]
    untrusted: bool,
    /// Also enforce the policy as it stands at this git ref
    #[arg(long, value_name = "REF")]
    policy_ref: Vec<String>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut policy = Policy::here()?;
    for reference in &args.policy_ref {
        policy.add_policy_ref(reference)?;
    }
    let mut words = args.command.into_iter();
    let request = Request {
        program: words.next().unwrap_or_default(),
        arguments: words.collect(),
        allow_read: args.allow_read,
        untrusted: args.untrusted,
    };
    match sandbox::run(policy, &request)? {}
}
