//! A comment's Markdown as styled rows. The text is styled where it stands and only markup is
//! taken out, so no word, address or HTML in it can be hidden from the reader.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::glyphs::{glyphs, hanging_indent, wrap};
use super::theme::Theme;

/// What becomes of one byte of the source.
#[derive(Clone, Copy, Default)]
struct Look {
    style: Style,
    is_hidden: bool,
    /// It is shown as this, which is one cell wide.
    sign: Option<&'static str>,
    /// A list item's text starts here, and its later rows line up with that.
    starts_item: bool,
}

fn looks(source: &str, theme: &Theme) -> Vec<Look> {
    let mut looks = vec![Look::default(); source.len()];
    for (event, bytes) in Parser::new_ext(source, Options::empty()).into_offset_iter() {
        let (text, own) = (&source[bytes.clone()], &mut looks[bytes.clone()]);
        let leading = |marks: &[char]| text.len() - text.trim_start_matches(marks).len();
        // `__init__` and `a*b*c` are more likely code than emphasis.
        let is_emphasis =
            text.starts_with('*') && !source[..bytes.start].ends_with(char::is_alphanumeric);
        let (style, before, after) = match event {
            Event::Start(Tag::Strong) if is_emphasis => (theme.strong, 2, 2),
            Event::Start(Tag::Emphasis) if is_emphasis => (Style::new().italic(), 1, 1),
            Event::Start(Tag::Heading { .. }) if text.starts_with('#') => {
                (theme.strong.underlined(), leading(&['#']) + 1, 0)
            }
            Event::Code(_) if theme.has_color => (theme.code(), leading(&['`']), leading(&['`'])),
            Event::Start(Tag::Link { .. }) => (Style::new().underlined(), 0, 0),
            Event::Start(Tag::BlockQuote(_)) => (theme.faint, 0, 0),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if theme.has_color => {
                let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
                let last = rest.rsplit('\n').next().unwrap_or_default();
                let is_closed = last.trim().chars().all(|c| matches!(c, '`' | '~'));
                own[..first.len()].iter_mut().for_each(|look| look.style = Style::new().dim());
                (theme.code(), leading(&['`', '~']), if is_closed { last.len() } else { 0 })
            }
            Event::Start(Tag::Item) => {
                let marker = leading(&[' ']);
                if text[marker..].starts_with(['-', '*']) {
                    own[marker].sign = Some("•");
                }
                if let Some(space) = text[marker..].find([' ', '\n']) {
                    own[marker + space].starts_item = true;
                }
                continue;
            }
            _ => continue,
        };
        for (at, look) in own.iter_mut().enumerate() {
            look.style = look.style.patch(style);
            look.is_hidden |= at < before || at + after >= text.len();
        }
    }
    looks
}

pub fn rows(source: &str, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let (looks, mut start, mut rows) = (looks(source, theme), 0, Vec::new());
    for line in source.split_inclusive('\n') {
        let own = line.trim_end_matches(['\n', '\r']).bytes().zip(&looks[start..]);
        let (text, own): (Vec<u8>, Vec<&Look>) = own.filter(|(_, look)| !look.is_hidden).unzip();
        start += line.len();
        // A bare fence takes no row.
        if text.trim_ascii().is_empty() && !line.trim().is_empty() {
            continue;
        }
        let item = own.iter().position(|look| look.starts_item).map(|at| (at + 1).min(width / 2));
        let indent = item.unwrap_or_else(|| hanging_indent(&text, width));
        rows.extend(wrap(&text, width, indent).map(|bytes| row(&text, &own, bytes, indent)));
    }
    rows
}

fn row(text: &[u8], looks: &[&Look], bytes: Range<usize>, indent: usize) -> Line<'static> {
    let mut spans = vec![Span::raw(" ".repeat(if bytes.start > 0 { indent } else { 0 }))];
    for glyph in glyphs(&text[bytes.clone()]) {
        let Look { style, sign, .. } = *looks[bytes.start + glyph.at];
        let shown = sign.unwrap_or(&glyph.text);
        match spans.last_mut() {
            Some(last) if last.style == style => last.content.to_mut().push_str(shown),
            _ => spans.push(Span::styled(shown.to_owned(), style)),
        }
    }
    spans.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::theme::{Background, Colors};

    fn shown(source: &str) -> Vec<String> {
        let rows = rows(source, 24, &Theme::new(Colors::True, Background::Dark));
        rows.iter().map(|row| row.to_string().trim_end().to_owned()).collect()
    }

    #[test]
    fn only_markup_is_taken_out() {
        let source = "# Why\n**Use** `a*b*c`, *not*\n- __init__ or x*y*z in this item\n\n```rs\nf();\n```\n<!-- \x1b --> [a](b)";
        let rows = [
            "Why",
            "Use a*b*c, not",
            "• __init__ or x*y*z in",
            "  this item",
            "",
            "rs",
            "f();",
            "<!-- ^[ --> [a](b)",
        ];
        assert_eq!(shown(source), rows);
    }

    #[test]
    fn any_source_keeps_its_letters() {
        let pieces = [
            "é", "*", "**", "`", "```", "\n", "- ", "1. ", "> ", "# ", " ", "\t", "[", "](", ")",
            "<", "\r\n",
        ];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let source: String =
                (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(
                shown(&source).concat().matches('é').count(),
                source.matches('é').count(),
                "{source:?}"
            );
        }
    }
}
