//! The colours, or none.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

#[derive(Debug, Clone, Copy, Default)]
pub struct Palette {
    pub label: Style,
    pub strong: Style,
    pub faint: Style,
    pub good: Style,
    pub waiting: Style,
    pub alarm: Style,
    pub has_diff_colors: bool,
    pub meta: Style,
    pub frag: Style,
    pub old: Style,
    pub new: Style,
    /// For removed lines that moved, and added ones. None if those are not told apart.
    pub moved: Option<[Style; 2]>,
}

impl Palette {
    /// `setting` looks up git's `color.diff.*`.
    pub fn new(for_text: bool, for_diffs: bool, setting: impl Fn(&str) -> Option<String>) -> Self {
        let text = |style: Style| if for_text { style } else { Style::new() };
        let diff = |slot: &str, usual: Style| {
            let chosen = || {
                setting(&format!("color.diff.{slot}"))
                    .and_then(|value| anstyle_git::parse(&value).ok())
            };
            if for_diffs { chosen().unwrap_or(usual) } else { Style::new() }
        };
        let moved = || match setting("diff.colorMoved").map(|it| it.to_lowercase()).as_deref() {
            Some("no" | "false" | "off" | "0") => None,
            Some("dimmed-zebra" | "dimmed_zebra") => {
                Some(["oldMovedDimmed", "newMovedDimmed"].map(|it| diff(it, Style::new().dimmed())))
            }
            _ => Some([
                diff("oldMoved", AnsiColor::Magenta.on_default().bold()),
                diff("newMoved", AnsiColor::Cyan.on_default().bold()),
            ]),
        };
        Self {
            moved: if for_diffs { moved() } else { None },
            label: text(AnsiColor::Yellow.on_default()),
            strong: text(Style::new().bold()),
            faint: text(Style::new().dimmed()),
            good: text(AnsiColor::Green.on_default()),
            waiting: text(AnsiColor::Cyan.on_default()),
            alarm: text(AnsiColor::Red.on_default()),
            has_diff_colors: for_diffs,
            meta: diff("meta", Style::new().bold()),
            frag: diff("frag", AnsiColor::Cyan.on_default()),
            old: diff("old", AnsiColor::Red.on_default()),
            new: diff("new", AnsiColor::Green.on_default()),
        }
    }
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}
