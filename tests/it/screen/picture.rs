//! The pictures in the README are the real screen. To draw them again:
//! `UPDATE_PICTURE=1 cargo test --test it screen::picture`

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use vt100::Color;

use super::pty::Pty;
use crate::sandbox::Sandbox;

const CELL: (usize, usize) = (9, 19);
const MARGIN: usize = 12;
const PAPER: &str = "#15171c";
const INK: &str = "#dde1e8";

const BEFORE: &str = r#"use std::collections::HashMap;

use crate::{Entry, EntryId, LedgerError};

/// The accounts of one customer.
pub struct Ledger {
    book: HashMap<EntryId, Entry>,
    balance: i64,
}

impl Ledger {
    /// Takes an entry back out of the balance.
    pub fn refund(&mut self, id: EntryId) -> i64 {
        let entry = &self.book[&id];
        self.balance -= entry.cents;
        self.balance
    }
}
"#;

fn a_review_under_way() -> Sandbox {
    let repo = Sandbox::with(&[
        ("Cargo.lock", "version = 4\n"),
        ("docs/refunds.md", "# Refunds\n"),
        ("src/api/routes.rs", "// Routes.\n"),
        ("src/error.rs", "// Errors.\n"),
        ("src/ledger.rs", BEFORE),
    ]);
    let at = |time: &str| repo.env("GIT_CRIT_NOW", &format!("2027-01-02T{time}:00Z"));
    repo.git("switch -qc refunds");
    for path in ["Cargo.lock", "docs/refunds.md", "src/api/routes.rs", "src/error.rs"] {
        repo.write(path, repo.read(path) + "\n");
    }
    repo.write("tests/refund.rs", "#[test]\nfn a_refund_lowers_the_balance() {\n    let mut ledger = ledger_with(500);\n    assert_eq!(ledger.refund(FIRST), Ok(0));\n}\n");
    repo.replace("src/ledger.rs", "-> i64", "-> Result<i64, LedgerError>");
    repo.replace("src/ledger.rs", "&self.book[&id]", "self.book.get(&id).unwrap()");
    repo.replace("src/ledger.rs", "self.balance\n", "Ok(self.balance)\n");
    at("09:50").crit("mark Cargo.lock docs src/api src/error.rs");
    at("09:52").crit(
        "comment src/ledger.rs:15 --question -m 'What stops an entry from being refunded twice?'",
    );
    at("09:58").agent().crit("reply R1 -m 'Nothing yet. Taking it out of the book would.'");
    repo.write("src/error.rs", "// Errors, and a new one.\n");
    at("10:00")
}

#[test]
fn the_picture_is_the_real_screen() {
    let repo = a_review_under_way();
    let mut screen = repo.env("COLORTERM", "truecolor").screen_sized("", 112, 34);
    screen.keys("/unwrap\r/\x03cRemove the entry, and return an error if it is missing.");
    screen.sees("is missing.");
    check_picture(&mut screen, "docs/review.svg");
}

#[test]
fn the_picture_of_a_threads_work_is_the_real_screen() {
    let repo = super::stepping::a_round();
    let mut screen = repo.env("COLORTERM", "truecolor").screen_sized("", 96, 50);
    screen.keys("H").sees("The work").keys("n").sees("Changed on the way");
    check_picture(&mut screen, "docs/work.svg");
}

fn check_picture(screen: &mut Pty, name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("UPDATE_PICTURE").is_some() {
        // Syntax colours come in frames of their own.
        while screen.read_for(Duration::from_secs(3)) {}
        screen.skip_frames();
        std::fs::write(&path, svg(screen.screen())).unwrap();
    }
    let picture = std::fs::read_to_string(path).unwrap();
    let wanted = format!("{name}, which UPDATE_PICTURE=1 draws again");
    screen.until(&wanted, |screen| svg(screen.screen()) == picture);
}

/// Each word and box-drawing character is placed by itself, so any monospace font lines up.
fn svg(screen: &vt100::Screen) -> String {
    let (rows, columns) = (screen.size().0.get(), screen.size().1.get());
    let (width, height) =
        (usize::from(columns) * CELL.0 + 2 * MARGIN, usize::from(rows) * CELL.1 + 2 * MARGIN);
    let (mut fills, mut texts) = (String::new(), String::new());
    for row in 0..rows {
        let cells: Vec<&vt100::Cell> =
            (0..columns).map(|column| screen.cell(row, column).unwrap()).collect();
        let y = MARGIN + usize::from(row) * CELL.1;
        let mut x = MARGIN;
        for run in cells.chunk_by(|a, b| colours(a).1 == colours(b).1) {
            let (length, paper) = (run.len() * CELL.0, colours(run[0]).1);
            if paper != PAPER {
                writeln!(
                    fills,
                    r#"<rect x="{x}" y="{y}" width="{length}" height="{}" fill="{paper}"/>"#,
                    CELL.1
                )
                .unwrap();
            }
            x += length;
        }
        let is_letter =
            |cell: &vt100::Cell| cell.contents().starts_with(|c: char| c.is_ascii_graphic());
        let is_alike =
            |a: &vt100::Cell, b: &vt100::Cell| colours(a).0 == colours(b).0 && a.bold() == b.bold();
        x = MARGIN;
        for run in cells.chunk_by(|a, b| {
            is_alike(a, b)
                && (is_letter(a) && is_letter(b) || a.contents() == "─" && b.contents() == "─")
        }) {
            let (length, ink) = (run.len() * CELL.0, colours(run[0]).0);
            let word: String = run.iter().map(|cell| cell.contents()).collect();
            if let Some(path) = stroke(run[0].contents(), length) {
                writeln!(texts, r#"<path transform="translate({x} {y})" d="{path}" stroke="{ink}" fill="none"/>"#).unwrap();
            } else if !word.trim().is_empty() {
                let (word, weight) = (
                    word.replace('&', "&amp;").replace('<', "&lt;"),
                    if run[0].bold() { r#" font-weight="bold""# } else { "" },
                );
                writeln!(texts, r#"<text x="{x}" y="{}" textLength="{length}" fill="{ink}"{weight}>{word}</text>"#, y + 14).unwrap();
            }
            x += length;
        }
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-size="15" font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace">
<title>git crit review</title>
<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>
<g shape-rendering="crispEdges">
{fills}</g>
{texts}</svg>
"#
    )
}

/// Fonts leave gaps between the rows of a frame.
fn stroke(character: &str, length: usize) -> Option<String> {
    let path = match character {
        "─" => return Some(format!("M0 9.5h{length}")),
        "│" => "M4.5 0v19",
        "╭" => "M4.5 19V14q0-4.5 4.5-4.5",
        "╮" => "M4.5 19V14q0-4.5-4.5-4.5",
        "╰" => "M4.5 0V5q0 4.5 4.5 4.5",
        "╯" => "M4.5 0V5q0 4.5-4.5 4.5",
        _ => return None,
    };
    Some(path.to_owned())
}

/// Of the text, and of what is behind it.
fn colours(cell: &vt100::Cell) -> (String, String) {
    let hex = |colour, usual: &str| match colour {
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => usual.to_owned(),
    };
    let (ink, paper) = (hex(cell.fgcolor(), INK), hex(cell.bgcolor(), PAPER));
    if cell.inverse() { (paper, ink) } else { (ink, paper) }
}
