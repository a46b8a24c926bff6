//! One file for each command: its arguments, and one function that loads, acts and reports.

mod apply;
mod ask;
mod comment;
mod commits;
mod delete;
mod diff;
mod diff_since_review;
mod edit;
mod export;
mod fixup;
mod gate;
mod gc;
mod handle;
mod import;
mod inbox;
mod install;
mod list;
mod log;
mod lsp;
mod mark;
mod mcp;
mod mirror;
mod prompt;
mod reject;
mod reopen;
mod reply;
mod request;
mod resolve;
mod restore;
mod revert;
mod review;
mod rounds;
mod send;
mod show;
mod status;
mod submit;
mod uninstall;
mod unmark;
mod verify;
mod wait;

use super::invocation::Invocation;
use crate::error::Result;

macro_rules! commands {
    ($($variant:ident($module:ident::$arguments:ident),)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant($module::$arguments),)*
        }

        impl Command {
            pub fn run(self, invocation: &mut Invocation) -> Result<()> {
                match self {
                    $(Self::$variant(arguments) => $module::run(arguments, invocation),)*
                }
            }
        }
    };
}

commands! {
    Status(status::StatusArgs),
    Diff(diff::DiffArgs),
    DiffSinceReview(diff_since_review::DiffSinceReviewArgs),
    Commits(commits::CommitsArgs),
    Mark(mark::MarkArgs),
    Unmark(unmark::UnmarkArgs),
    Comment(comment::CommentArgs),
    List(list::ListArgs),
    Show(show::ShowArgs),
    Reply(reply::ReplyArgs),
    Handle(handle::HandleArgs),
    Resolve(resolve::ResolveArgs),
    Reopen(reopen::ReopenArgs),
    Edit(edit::EditArgs),
    Delete(delete::DeleteArgs),
    Restore(restore::RestoreArgs),
    Apply(apply::ApplyArgs),
    Revert(revert::RevertArgs),
    Reject(reject::RejectArgs),
    Fixup(fixup::FixupArgs),
    Log(log::LogArgs),
    Gate(gate::GateArgs),
    Request(request::RequestArgs),
    Submit(submit::SubmitArgs),
    Wait(wait::WaitArgs),
    Rounds(rounds::RoundsArgs),
    Inbox(inbox::InboxArgs),
    Prompt(prompt::PromptArgs),
    Send(send::SendArgs),
    Ask(ask::AskArgs),
    Mcp(mcp::McpArgs),
    Install(install::InstallArgs),
    Uninstall(uninstall::UninstallArgs),
    Import(import::ImportArgs),
    Export(export::ExportArgs),
    Mirror(mirror::MirrorArgs),
    Lsp(lsp::LspArgs),
    Gc(gc::GcArgs),
    Verify(verify::VerifyArgs),
    Review(review::ReviewArgs),
}

impl Default for Command {
    fn default() -> Self {
        Self::Status(status::StatusArgs::default())
    }
}
