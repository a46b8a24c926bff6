//! A card's rows. Its files are sections like those of the diff pane.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::glyphs::prose;
use super::pane::section::{ScreenRow, Section, Shape, WIDEST_BOX};
use super::theme::Theme;
use super::threads;
use crate::analysis::LocatedThread;
use crate::document::{Document, Dossier, Exhibit, Remark, Tone};
use crate::model::{Label, RepoPath, Time};

/// In the order in which they are stepped through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CardStop {
    Thread(Label),
    Unclaimed,
}

#[derive(Default)]
pub struct CardPage {
    /// Each with the number of its first row.
    sections: Vec<(usize, Section)>,
}

impl CardPage {
    /// This reads and compares files, so it is not for the thread that answers keys.
    pub fn of(document: &Document, stop: CardStop, shape: &Shape) -> Self {
        let (dossier, located) = match stop {
            CardStop::Thread(label) => {
                (Dossier::on_thread(document, label), document.thread(label))
            }
            CardStop::Unclaimed => (Dossier::on_unclaimed(document).map(Some), None),
        };
        let only = |text: String| Dossier {
            findings: vec![Remark::new(text, Tone::Alarm)],
            ..Dossier::default()
        };
        let dossier = match dossier {
            Ok(Some(dossier)) => dossier,
            Ok(None) => only("This thread has been closed meanwhile.".to_owned()),
            Err(error) => only(error.to_string()),
        };
        let mut page = Self::default();
        for finding in &dossier.findings {
            page.push(Section::of_text(finding_rows(finding, shape.width, &shape.theme)));
        }
        if let Some(located) = located {
            page.request(located, &dossier, document.workspace.context().now(), shape);
        }
        let mut follows_heading = false;
        for exhibit in dossier.exhibits {
            if !follows_heading {
                page.space();
            }
            follows_heading = matches!(exhibit, Exhibit::Heading(_));
            match exhibit {
                Exhibit::Heading(text) => page.prose(&text, shape.theme.strong, shape),
                Exhibit::Remark(Remark { text, tone }) => {
                    page.prose(&text, shape.theme.tone(tone), shape)
                }
                Exhibit::File(file) => page.push(Section::of_exhibit(shape, file)),
            }
        }
        page
    }

    pub fn len(&self) -> usize {
        self.sections.last().map_or(0, |(start, section)| start + section.rows.len())
    }

    pub fn row(&self, row: usize) -> Option<(&Section, &ScreenRow)> {
        let (start, section) = self.sections_from(row).first()?;
        Some((section, section.rows.get(row - start)?))
    }

    /// The first file that is shown from this row on.
    pub fn path_from(&self, row: usize) -> Option<&RepoPath> {
        self.sections_from(row).iter().find_map(|(_, section)| Some(section.diff.as_ref()?.path()))
    }

    fn sections_from(&self, row: usize) -> &[(usize, Section)] {
        let after = self.sections.partition_point(|(start, _)| *start <= row);
        &self.sections[after.saturating_sub(1)..]
    }

    fn push(&mut self, section: Section) {
        self.sections.push((self.len(), section));
    }

    fn space(&mut self) {
        if self.len() > 0 {
            self.push(Section::of_text([Line::default()]));
        }
    }

    fn prose(&mut self, text: &str, style: Style, shape: &Shape) {
        let rows = prose(text, shape.width).into_iter();
        self.push(Section::of_text(rows.map(|row| Span::styled(row, style).into())));
    }

    fn request(&mut self, located: &LocatedThread, dossier: &Dossier, now: Time, shape: &Shape) {
        let theme = &shape.theme;
        self.space();
        if dossier.quotes_lines {
            // A long quotation would push the summary and the work out of sight.
            let is_whole = dossier.exhibits.is_empty();
            self.push(Section::of_text(threads::original(located, is_whole, shape.width, theme)));
        }
        let width = shape.width.min(WIDEST_BOX);
        self.push(Section::of_text(threads::conversation(located, width, now, theme)));
    }
}

/// Its tone's sign stands before the first row, and the others line up with that.
pub fn finding_rows(
    Remark { text, tone }: &Remark,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let (sign, style) = match tone {
        Tone::Plain => ("", Style::new()),
        Tone::Stated => ("? ", theme.tone(*tone)),
        Tone::Alarm => ("! ", theme.tone(*tone).bold()),
    };
    let row = |(number, row): (usize, String)| {
        let lead = if number == 0 { sign.to_owned() } else { " ".repeat(sign.len()) };
        Span::styled(lead + &row, style).into()
    };
    prose(text, width.saturating_sub(sign.len())).into_iter().enumerate().map(row).collect()
}
