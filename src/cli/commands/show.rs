use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::render::diff::{FormArgs, Printer, WhitespaceArg};
use crate::cli::render::report::print_report;
use crate::cli::render::threads;
use crate::error::Result;
use crate::ops::{self, Filter};

/// Show threads: the conversation, and the text before and after
#[derive(Args)]
#[command(after_help = "Examples:
  git crit show R1
  git crit show R1 R2 --json")]
pub struct ShowArgs {
    /// Labels or id prefixes; with none, every unresolved thread
    #[arg(value_name = "THREAD")]
    threads: Vec<String>,
    #[command(flatten)]
    whitespace: WhitespaceArg,
}

pub fn run(arguments: ShowArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let located = if arguments.threads.is_empty() {
        ops::list(&workspace, &Filter::default())?.threads
    } else {
        ops::locate_named(&workspace, &arguments.threads)?
    };
    let mut reports = ops::reports(&workspace, located)?;
    let mut printer =
        Printer::new(FormArgs { whitespace: arguments.whitespace, ..Default::default() });
    let out = &mut invocation.out;
    if out.is_json {
        printer.keep_visible(&mut reports);
        threads::reports_json(
            out,
            &workspace,
            &reports,
            json!({ "whitespace_hidden": printer.hidden }),
        );
    } else if reports.is_empty() {
        out.note("No unresolved threads.");
    } else {
        out.page(&workspace, "show")?;
        for (position, report) in reports.iter_mut().enumerate() {
            if arguments.whitespace.is_hidden {
                // Only a diff can leave some changes out.
                report.change.before = None;
            }
            out.bytes(if position == 0 { b"" } else { b"\n" });
            print_report(out, &workspace, report, &mut printer)?;
        }
        printer.finish(out);
    }
    Ok(())
}
