//! One file for each command: its arguments, and one function that loads, acts and reports.

/// Declares commands and their dispatch. Those after the semicolon are folders of more commands.
macro_rules! commands {
    ($($variant:ident => $module:ident,)* $(; $($group:ident => $folder:ident,)*)?) => {
        #[derive(clap::Subcommand)]
        pub(in crate::cli) enum Command {
            $($variant($module::Arguments),)*
            $($(#[command(flatten)] $group($folder::Command),)*)?
        }

        impl Command {
            pub fn run(self, invocation: &mut crate::cli::Invocation) -> crate::error::Result<()> {
                match self {
                    $(Self::$variant(arguments) => $module::run(arguments, invocation),)*
                    $($(Self::$group(command) => command.run(invocation),)*)?
                }
            }
        }
    };
}

mod agent;
mod apply;
mod comment;
mod delete;
mod diff;
mod diff_since_review;
mod edit;
mod exchange;
mod gate;
mod handle;
mod list;
mod log;
mod mark;
mod reopen;
mod reply;
mod resolve;
mod restore;
mod revert;
mod screen;
mod setup;
mod show;
mod status;
mod unmark;
mod upkeep;

commands! {
    Status => status,
    Diff => diff,
    DiffSinceReview => diff_since_review,
    Mark => mark,
    Unmark => unmark,

    Comment => comment,
    List => list,
    Show => show,
    Reply => reply,
    Handle => handle,
    Resolve => resolve,
    Reopen => reopen,
    Edit => edit,
    Delete => delete,
    Restore => restore,
    Apply => apply,
    Revert => revert,
    Log => log,

    Gate => gate,
    ;
    Agent => agent,
    Setup => setup,
    Exchange => exchange,
    Upkeep => upkeep,
    Screen => screen,
}

impl Default for Command {
    fn default() -> Self {
        Self::Status(status::Arguments::default())
    }
}
