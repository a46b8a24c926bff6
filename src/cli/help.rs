//! The top-level help, with the commands in groups.

use std::fmt::Write;

pub const GROUPS: [(&str, &[&str]); 6] = [
    (
        "Read the change",
        &["status", "diff", "diff-since-review", "commits", "mark", "unmark", "reject", "review"],
    ),
    (
        "Threads",
        &[
            "comment", "list", "show", "reply", "handle", "resolve", "reopen", "edit", "delete",
            "restore", "apply", "revert", "fixup", "log",
        ],
    ),
    (
        "Work with an agent",
        &["request", "submit", "wait", "rounds", "inbox", "prompt", "send", "ask", "mcp"],
    ),
    ("Set up", &["install", "uninstall", "gate", "lsp"]),
    ("Exchange", &["import", "export", "mirror"]),
    ("Upkeep", &["gc", "verify"]),
];

const EXAMPLE: &str = "\
Example:
  git crit comment src/ledger.rs:42-43 -m \"Return an error here.\"
  git crit list --json                   # the agent reads the threads, and edits
  git crit handle R1 -m \"Returns LedgerError::Missing now.\"
  git crit diff R1                       # what really changed there
  git crit resolve R1

`git crit COMMAND -h` has each command's options and an example.";

pub fn grouped(command: clap::Command) -> clap::Command {
    let styles = command.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for found in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = found.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:<18}{literal:#} {about}", found.get_name());
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(template).after_help(EXAMPLE)
}
