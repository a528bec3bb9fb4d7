//! What programs do that their specs' roles cannot say.

mod archives;
mod copying;
mod find;
mod git;
pub mod inline_code;
pub mod interpreters;
mod line_filter;
mod listing;
mod make;
mod own;
mod patches;
mod regex;
mod remote;
mod runners;
mod searching;
pub mod sed;
mod text;
mod walks;

use super::call::Call;
use super::context::Context;
use super::spec::handler::Handler;
use crate::shell::error::Result;
use crate::shell::stream::Stream;

pub fn run(handler: Handler, context: &mut Context, call: &Call) -> Result<()> {
    let function = match handler {
        Handler::Echo => text::echo,
        Handler::Printf => text::printf,
        Handler::Pwd => text::working_folder,
        Handler::Basename => text::basename,
        Handler::Dirname => text::dirname,
        Handler::Realpath => text::realpath,
        Handler::Mktemp => text::temporary_path,
        Handler::Tee => text::tee,
        Handler::Sed => text::sed,
        Handler::Awk => text::awk,
        Handler::Rev => text::reverse,
        Handler::Base64 => text::base64,
        Handler::Cut => text::cut,
        Handler::Tr => text::translate,
        Handler::Jq => text::jq,

        Handler::Ls => listing::ls,
        Handler::ListTree => listing::tree,
        Handler::Fd => listing::fd,
        Handler::Find => find::run,
        Handler::Grep => searching::grep,
        Handler::Ripgrep => searching::ripgrep,
        Handler::OtherSearch => searching::other,

        Handler::Copy => copying::copy,
        Handler::Move => copying::rename,
        Handler::Link => copying::link,
        Handler::RenameByPattern => copying::rename_by_pattern,
        Handler::RemoteCopy => copying::remote_copy,
        Handler::Rsync => copying::rsync,
        Handler::Dd => copying::dd,
        Handler::Diff => copying::compare,
        Handler::Patch => patches::patch,
        Handler::Tar => archives::tar,
        Handler::Zip => archives::zip,
        Handler::Unzip => archives::unzip,
        Handler::Cpio => archives::cpio,

        Handler::Wrapper => runners::wrapper,
        Handler::AfterSeparator => runners::after_separator,
        Handler::Env => runners::env,
        Handler::PrintEnvironment => runners::print_environment,
        Handler::Injector => runners::injector,
        Handler::Watch => runners::watch,
        Handler::Xargs => runners::xargs,
        Handler::Parallel => runners::parallel,
        Handler::DotenvRun => runners::dotenv_run,
        Handler::DotenvPrint => runners::dotenv_print,
        Handler::DotenvChange => runners::dotenv_change,

        Handler::PosixShell => interpreters::shell,
        Handler::WindowsShell => interpreters::windows_shell,
        Handler::Python => interpreters::python,
        Handler::Interpreter => interpreters::script,
        Handler::Make => make::run,

        Handler::Curl => remote::curl,
        Handler::SshKeygen => remote::ssh_keygen,
        Handler::RemoteCommand => remote::command,
        Handler::ComposeConfig => remote::compose_config,
        Handler::KubectlGet | Handler::TerraformOutput => print_unknown,

        Handler::Uninstall => own::uninstall,
        Handler::OwnSetup => own::setup,
        Handler::OwnTool => own::tool,
        Handler::OwnWrap => own::wrap,
        Handler::OwnExec => own::exec,
        Handler::Git(command) => return git::run(command, context, call),
    };
    function(context, call)
}

/// For a program that is special only in what it discloses.
fn print_unknown(context: &mut Context, _: &Call) -> Result<()> {
    context.print(Stream::unknown());
    Ok(())
}
