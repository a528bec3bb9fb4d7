//! `readignore run`.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::policy::Policy;
use crate::sandbox::{self, Request};

/// Run a command in a sandbox where the kernel enforces the policy
///
/// No process that the command starts can open a [read] file, or change an [edit] file, a policy
/// file or readignore's hooks. On Linux a [use] file and the environment hold stand-ins, which
/// become the real secrets only on the way to their own hosts. Everything else works as usual.
#[derive(clap::Args)]
pub struct Args {
    /// Let programs read the real files that match PATTERN; hooks still keep them from the agent
    #[arg(long, value_name = "PATTERN")]
    allow_read: Vec<String>,
    /// Let programs have the real value of this variable
    #[arg(long, value_name = "NAME")]
    allow_env: Vec<String>,
    /// Hide the checkout's own agent hooks, plugins and settings, and lend no secret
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
        allow_env: args.allow_env,
        untrusted: args.untrusted,
    };
    match sandbox::run(policy, &request)? {}
}
