//! How each editor is told to start at a line.

use std::path::{Path, PathBuf};

/// The command and its last argument, for a line that is counted from 1. An editor that is not
/// known gets only the file, since it might take `+12` for another one.
pub fn at_line(editor: &str, file: &Path, line: usize) -> (String, PathBuf) {
    let words = shell_words::split(editor).unwrap_or_default();
    let program = words.iter().find(|word| *word != "env" && !word.contains('='));
    let name = program.and_then(|program| Path::new(program).file_stem()?.to_str());
    let mut file_and_line = file.as_os_str().to_owned();
    file_and_line.push(format!(":{line}"));
    match name.unwrap_or_default() {
        // On Debian git runs `editor`, which is nano or vim unless someone has chosen another.
        "vi" | "vim" | "nvim" | "gvim" | "mvim" | "nano" | "pico" | "emacs" | "emacsclient"
        | "micro" | "kak" | "joe" | "mg" | "gedit" | "editor" => {
            (format!("{editor} +{line}"), file.into())
        }
        "code" | "code-insiders" | "codium" | "cursor" | "windsurf" => {
            (format!("{editor} --goto"), file_and_line.into())
        }
        "hx" | "helix" | "subl" | "zed" => (editor.to_owned(), file_and_line.into()),
        "idea" | "pycharm" | "goland" | "webstorm" | "rustrover" | "clion" | "kate" | "mate" => {
            (format!("{editor} --line {line}"), file.into())
        }
        _ => (editor.to_owned(), file.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_goes_where_the_editor_wants_it() {
        for (editor, command, argument) in [
            ("TERM=xterm /usr/bin/vim.basic -n", "TERM=xterm /usr/bin/vim.basic -n +7", "/a b"),
            ("'/my apps/code' --wait", "'/my apps/code' --wait --goto", "/a b:7"),
            ("hx", "hx", "/a b:7"),
            ("ed", "ed", "/a b"),
        ] {
            assert_eq!(at_line(editor, Path::new("/a b"), 7), (command.into(), argument.into()));
        }
    }
}
