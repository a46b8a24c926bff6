//! How a tool points at text. Several depart from their format's rules in ways that move a fix.

use super::span::{Counting, Unit};

#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// How its columns and offsets should be counted. Two if its format allows either.
    pub expected: &'static [Counting],
    /// How they may be counted all the same. A fix is offered only where the file rules these out.
    pub suspected: &'static [Counting],
    pub fix_text: FixText,
    /// Its findings are never on the middle of a word.
    pub points_at_tokens: bool,
    /// In rdjson, a finding's suggestions are the parts of one fix.
    pub splits_fixes: bool,
    /// Its fixes are misplaced throughout a file that starts with a byte-order mark.
    pub is_misled_by_mark: bool,
    /// It also ends a line at a lone CR, or at one of Unicode's separators.
    pub has_more_line_breaks: bool,
    /// In a notebook it counts the lines of a cell, not those of the file.
    pub counts_cells: bool,
    /// How the rules start under which it reports its own failures.
    pub failure_rules: &'static [&'static str],
}

/// What the text of a fix takes the place of.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum FixText {
    Range,
    /// The whole lines that the range is on.
    Lines,
    #[default]
    Unknown,
}

const BYTES: Counting = Counting { unit: Unit::Bytes, counts_mark: false };
const CODE_POINTS: Counting = Counting { unit: Unit::CodePoints, counts_mark: false };
const UTF16: Counting = Counting { unit: Unit::Utf16, counts_mark: false };
const TAB_STOPS: Counting = Counting { unit: Unit::TabStops, counts_mark: false };
const BYTES_WITH_MARK: Counting = Counting { counts_mark: true, ..BYTES };
const CODE_POINTS_WITH_MARK: Counting = Counting { counts_mark: true, ..CODE_POINTS };
const UTF16_WITH_MARK: Counting = Counting { counts_mark: true, ..UTF16 };
const COMMON: &[Counting] =
    &[BYTES, CODE_POINTS, UTF16, BYTES_WITH_MARK, CODE_POINTS_WITH_MARK, UTF16_WITH_MARK];

impl Habits {
    pub fn in_rdjson(tool: &str) -> Self {
        Self::of(tool, Self { expected: &[BYTES], suspected: COMMON, ..Self::default() })
    }

    /// `unit` is the run's `columnKind`.
    pub fn in_sarif(tool: &str, unit: Option<Unit>) -> Self {
        let (expected, suspected): (&[_], &[_]) = match unit {
            Some(Unit::Utf16) => (&[UTF16], &[UTF16_WITH_MARK]),
            Some(_) => (&[CODE_POINTS], &[CODE_POINTS_WITH_MARK]),
            None => (&[CODE_POINTS, UTF16], COMMON),
        };
        Self::of(tool, Self { expected, suspected, ..Self::default() })
    }

    fn of(tool: &str, format: Self) -> Self {
        let known =
            Self { suspected: &[], fix_text: FixText::Range, points_at_tokens: true, ..format };
        match tool.split_whitespace().next().unwrap_or_default().to_lowercase().as_str() {
            "git-crit" => known,
            "ruff" => Self {
                expected: &[CODE_POINTS],
                splits_fixes: true,
                has_more_line_breaks: true,
                counts_cells: true,
                failure_rules: &["E902"],
                ..known
            },
            "biome" => Self {
                expected: &[CODE_POINTS_WITH_MARK],
                has_more_line_breaks: true,
                failure_rules: &["fs/", "internalError/"],
                ..known
            },
            "semgrep" | "opengrep" => {
                Self { expected: &[BYTES_WITH_MARK], fix_text: FixText::Lines, ..known }
            }
            // These two write neither format themselves, and their converters differ.
            "eslint" => Self { is_misled_by_mark: true, has_more_line_breaks: true, ..format },
            "shellcheck" => {
                Self { expected: &[CODE_POINTS], suspected: &[BYTES, TAB_STOPS], ..format }
            }
            _ => format,
        }
    }
}
