//! The command line: parse a request, call one operation, render the result.

mod commands;
mod environment;
mod filter;
mod help;
mod input;
mod install_target;
mod invocation;
mod message;
mod output;
mod pager;
mod palette;
mod progress;
mod render;
mod source;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser};

use self::environment::Common;
use self::invocation::Invocation;
use self::output::Output;
use crate::error::Code;
use crate::workspace::Context;

/// These run until something outside ends them, so their taking long is no news.
const OPEN_ENDED: [&str; 7] = ["review", "wait", "send", "ask", "mcp", "lsp", "mirror"];

/// Review an AI agent's work: comment on lines, see what really changed, and hold the push
#[derive(Parser)]
#[command(name = "git-crit", bin_name = "git crit", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<commands::Command>,
    #[command(flatten)]
    common: Common,
}

/// The whole definition, from which help, man pages and completions are made.
pub fn definition() -> clap::Command {
    help::grouped(Cli::command())
}

/// Exit 0: done. Exit 1: the answer is no. Exit 2: an error.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let has = |word: &str| {
        arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(word.as_bytes()))
    };
    match run(&arguments) {
        // To an agent, a stop hook's exit 2 means "keep working", and it would never stop.
        code if code == ExitCode::from(2) && has("gate") && has("--stop-hook") => ExitCode::FAILURE,
        code => code,
    }
}

fn run(arguments: &[OsString]) -> ExitCode {
    let parse = |arguments: &[OsString]| definition().try_get_matches_from(arguments);
    let matches =
        parse(arguments).or_else(|refusal| match source::with_latest_round(arguments, &refusal) {
            Some(arguments) => parse(&arguments),
            None => Err(refusal),
        });
    let parsed = matches.and_then(|mut matches| {
        if !matches.subcommand_name().is_some_and(|name| OPEN_ENDED.contains(&name)) {
            progress::start();
        }
        Cli::from_arg_matches_mut(&mut matches)
    });
    let cli = match parsed {
        Ok(cli) => cli,
        Err(refusal) => return refuse(&refusal, arguments.contains(&"--json".into())),
    };
    let color = if cli.common.no_color { Some(ColorChoice::Never) } else { cli.common.color };
    let out = Output::new(cli.common.json, color);
    let mut invocation = Invocation { context: Context::default(), out, definition };
    let result = environment::context(&cli.common).and_then(|context| {
        invocation.context = context;
        cli.command.unwrap_or_default().run(&mut invocation)
    });
    invocation.out.finish(result)
}

fn refuse(refusal: &clap::Error, wants_json: bool) -> ExitCode {
    if !refusal.use_stderr() {
        // Help and the version. If the reader has gone, there is nobody to tell.
        let _ = refusal.print();
        return ExitCode::SUCCESS;
    }
    let text = refusal.to_string();
    let mut paragraphs = text.trim_start_matches("error: ").split("\n\n").map(str::trim);
    let message = paragraphs.next().unwrap_or_default();
    let advice = paragraphs.filter(|paragraph| !paragraph.starts_with("For more information"));
    let tips: String = advice.map(|tip| format!("{}\n", tip.trim_start_matches("tip: "))).collect();
    let hint = tips + "add -h to see the options and an example";
    Output::new(wants_json, None).finish(Err(Code::Usage.error(message, hint)))
}
