//! Messages come as in git: `-m`, `-F FILE`, `-F -`, or else the editor.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::input::read_input;
use super::progress;
use crate::error::{Code, Error, Result};
use crate::limits::{COMMENT_BYTES, MIB};
use crate::model::Id;
use crate::ops;
use crate::text::lines::lossy;
use crate::text::safe;
use crate::workspace::Workspace;

/// Lines that start with `#` are Markdown here, so the instructions are cut off instead.
const SCISSORS: &str = "# ------------------------ >8 ------------------------";
const INSTRUCTION: &str = "# Write above this line. An empty text changes nothing.";

#[derive(Args)]
pub struct MessageArgs {
    /// The text; several are joined as paragraphs
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Vec<String>,
    /// Read the text from a file, or with - from standard input
    #[arg(short = 'F', long, value_name = "FILE", conflicts_with = "message", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
}

impl MessageArgs {
    /// The text, if `-m` or `-F` gave one.
    pub fn given(&self) -> Result<Option<String>> {
        match &self.file {
            Some(file) => {
                // UTF-16 and CRLF each take up to twice the room of what they decode to.
                let text = read_input(file, 4 * COMMENT_BYTES + 2, COMMENT_BYTES)?;
                // A kept draft has the instructions in it. Any other file is all text.
                Ok(Some(if text.contains(INSTRUCTION) {
                    above_scissors(&text).into()
                } else {
                    text
                }))
            }
            None => Ok((!self.message.is_empty()).then(|| self.message.join("\n\n"))),
        }
    }

    /// Runs `command` with the text, asking for it in git's editor if none was given. `form` gives
    /// the editor's first text and the help below it. What was typed survives a failure.
    pub fn with_text<T>(
        &self,
        workspace: &mut Workspace,
        form: impl FnOnce(&Workspace) -> Result<(String, String)>,
        command: impl FnOnce(&mut Workspace, &str) -> Result<T>,
    ) -> Result<T> {
        if let Some(text) = self.given()? {
            return command(workspace, &text);
        }
        let (start, help) = form(workspace)?;
        super::pager::bypass();
        let has_terminal = std::io::stdin().is_terminal()
            && (std::io::stdout().is_terminal() || std::io::stderr().is_terminal());
        let editor = if has_terminal { workspace.git_program("GIT_EDITOR")? } else { None };
        let editor = editor.ok_or_else(|| {
            Code::BadMessage.error(
                "no message was given, and there is no terminal for an editor",
                "give it with -m TEXT, -F FILE or -F -",
            )
        })?;
        let draft = new_draft(workspace, &start, &help)?;
        let typed =
            run_editor(&editor, &draft).and_then(|()| read_input(&draft, 16 * MIB, COMMENT_BYTES));
        let result = typed.and_then(|typed| command(workspace, above_scissors(&typed)));
        let is_blank = || {
            std::fs::read(&draft)
                .is_ok_and(|typed| above_scissors(&lossy(&typed)).trim().is_empty())
        };
        if result.is_ok() || is_blank() {
            let _ = std::fs::remove_file(&draft);
            return result;
        }
        result.map_err(|error| Error {
            hint: format!(
                "{}\nyour text is kept: give it again with -F {}",
                error.hint,
                draft.display()
            ),
            ..error
        })
    }
}

fn above_scissors(text: &str) -> &str {
    text.rsplit_once(&format!("\n{SCISSORS}"))
        .or(text.split_once(SCISSORS))
        .map_or(text, |(above, _)| above)
}

fn new_draft(workspace: &Workspace, start: &str, help: &str) -> Result<PathBuf> {
    let help: String = safe::lines(help)
        .lines()
        .map(|line| format!("# {line}").trim_end().to_owned() + "\n")
        .collect();
    let folder = ops::drafts_folder(workspace);
    let draft = folder.join(format!("{}.md", Id::random()));
    std::fs::create_dir_all(&folder)
        .and_then(|()| {
            std::fs::write(&draft, format!("{start}\n\n{SCISSORS}\n{INSTRUCTION}\n#\n{help}"))
        })
        .map_err(|cause| Error::io(format_args!("write {}", draft.display()), &cause))?;
    Ok(draft)
}

pub fn run_editor(editor: &str, file: &Path) -> Result<()> {
    // The file is an argument, so that the shell does not expand its name.
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &format!("{editor} \"$@\""), editor]).arg(file);
    let status = progress::paused(|| command.status());
    if status.map_err(|cause| Error::io("start the editor", &cause))?.success() {
        Ok(())
    } else {
        Err(Code::BadMessage.error(
            format!("the editor '{editor}' failed"),
            "choose another with `git config core.editor`, or use -m",
        ))
    }
}
