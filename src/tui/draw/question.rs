//! The question before a submit, a revert or a rejection, over whatever is on screen.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Clear, Paragraph};

use super::bars::hints;
use super::geometry::cells;
use super::inbox::inbox;
use super::panels::{choices, composer_height, frame_of, place_cursor};
use crate::document::{self, Remark, Tone};
use crate::tui::app::App;
use crate::tui::page::finding_rows;
use crate::tui::question::Question;

const WIDEST: u16 = 76;

pub fn question(frame: &mut Frame<'_>, app: &App) {
    let (theme, body) = (&app.pane.theme, app.areas.body);
    let mut block = frame_of(theme);
    let (title, remarks, mut keys) = match &app.question {
        None | Some(Question::Awaited) => return,
        Some(Question::Inbox { items, cursor }) => return inbox(frame, app, items, *cursor),
        Some(Question::Submit { preview, is_forced }) => {
            let mut keys = vec![("Enter", "submit"), ("^J", "new line"), ("^G", "editor")];
            if preview.needs_force() {
                let both = [("read first", !is_forced), ("approve unread", *is_forced)];
                block = block.title(choices(both, theme).right_aligned());
                keys[0] = if *is_forced {
                    ("Enter", "approve unread")
                } else {
                    ("Tab", "approve unread")
                };
            }
            let remarks = document::submit_remarks(preview, app.drafts_here().count());
            (format!(" Submit round {}? ", preview.submitted.round.number), remarks, keys)
        }
        Some(Question::Reject { files, reason, .. }) => {
            let what = Remark::new("This tells the agent, and rewrites your file:", Tone::Plain);
            let reason = Remark::new(format!("Reason (optional): {reason}▏"), Tone::Plain);
            let remarks = [vec![what], files.clone(), vec![reason]].concat();
            (" Reject this hunk? ".to_owned(), remarks, vec![("Enter", "reject")])
        }
        Some(Question::Revert { label, files }) => {
            let what = Remark::new("This opens it again, and rewrites your files:", Tone::Plain);
            let remarks = [vec![what], files.clone()].concat();
            (format!(" Revert the work of {label}? "), remarks, vec![("Enter", "revert")])
        }
    };
    keys.insert(1, ("Esc", "cancel"));
    let width = body.width.min(WIDEST);
    let room = usize::from(width) - 4;
    let mut rows: Vec<Line<'_>> =
        remarks.iter().flat_map(|it| finding_rows(it, room, theme)).collect();
    let message_rows =
        app.composer.as_ref().map_or(0, |it| composer_height(it, width.into()).min(9) - 1);
    let fitting = usize::from(body.height).saturating_sub(message_rows + 2).max(2);
    if rows.len() > fitting {
        let more = rows.split_off(fitting - 1).len();
        rows.push(Span::styled(format!("… and {more} more"), theme.faint).into());
    }
    let height = cells(rows.len() + message_rows + 2);
    let area = body.centered(Constraint::Max(width), Constraint::Max(height));
    let block =
        block.title(Span::styled(title, theme.strong)).title_bottom(hints(&keys, room, theme));
    let [above, below] =
        Layout::vertical([Constraint::Max(cells(rows.len())), Constraint::Fill(1)])
            .areas(block.inner(area));
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    frame.render_widget(Paragraph::new(rows), above);
    if let Some(composer) = &app.composer {
        let rule = Block::new().borders(Borders::TOP).border_style(theme.faint);
        let field = rule.inner(below);
        frame.render_widget(rule.title(composer.title() + " "), below);
        frame.render_widget(&composer.body, field);
        place_cursor(frame, &composer.body, field);
    }
}
