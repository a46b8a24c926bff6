//! Users' text in Markdown: it keeps its own formatting, and cannot reach what surrounds it.

use crate::text::safe;

/// A fenced block that no line of the text can close.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{fence}{language}\n{text}{ending}{fence}")
}

/// A name or path as a code span.
pub(super) fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(text) + 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{}{padding}{ticks}", safe::line(text))
}

/// One line in which no character has a meaning.
pub(super) fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for c in safe::line(text).chars() {
        escaped.extend("\\`*_[]<>&#|~".contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}

/// A comment with any block that it leaves open closed. Outside code, HTML and images are spelled
/// out: `Vec<String>` would vanish, and an image would be fetched.
pub(super) fn contained(text: &str) -> String {
    let mut open: Option<Fence> = None;
    let mut lines = Vec::new();
    for line in safe::lines(text).lines() {
        let was_code = open.is_some();
        open = match open {
            Some(fence) => (!fence.is_closed_by(line)).then_some(fence),
            None => Fence::opened_by(line).map(|(fence, _)| fence),
        };
        lines.push(if was_code || open.is_some() { line.to_owned() } else { without_html(line) });
    }
    lines.extend(open.map(|fence| fence.mark.to_string().repeat(fence.length)));
    lines.join("\n")
}

/// A comment as a block quote, so that its headings do not pass for the page's.
pub(super) fn quoted(text: &str) -> String {
    let quote = |line: &str| if line.is_empty() { ">".to_owned() } else { format!("> {line}") };
    contained(text).lines().map(quote).collect::<Vec<_>>().join("\n")
}

/// The start of a fenced block.
#[derive(Clone, Copy)]
pub(super) struct Fence {
    mark: char,
    length: usize,
}

impl Fence {
    /// The fence and the language after it.
    pub fn opened_by(line: &str) -> Option<(Self, &str)> {
        let fence = line.trim_start_matches(' ');
        let mark = fence.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let language = fence.trim_start_matches(mark);
        let length = fence.len() - language.len();
        (line.len() - fence.len() < 4 && length >= 3 && !language.contains('`'))
            .then_some((Self { mark, length }, language.trim()))
    }

    pub fn is_closed_by(self, line: &str) -> bool {
        Self::opened_by(line).is_some_and(|(other, language)| {
            other.mark == self.mark && other.length >= self.length && language.is_empty()
        })
    }
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn without_html(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    let mut rest = line;
    while let Some(c) = rest.chars().next() {
        let length = match c {
            '`' => code_span_length(rest),
            '\\' => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            _ => c.len_utf8(),
        };
        escaped.extend((c == '<' || rest.starts_with("![")).then_some('\\'));
        escaped.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    escaped
}

/// The span that starts here, or only its backticks if nothing closes it.
fn code_span_length(text: &str) -> usize {
    let run = |from: usize| text[from..].bytes().take_while(|&byte| byte == b'`').count();
    let opening = run(0);
    let mut end = opening;
    while let Some(gap) = text[end..].find('`') {
        let closing = run(end + gap);
        end += gap + closing;
        if closing == opening {
            return end;
        }
    }
    opening
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_is_spelled_out_except_in_code() {
        assert_eq!(
            quoted("Vec<A> `Vec<B>` ` <i> ![x](y)\n\n```rs\nVec<C>\n```\n\\<b> <!--"),
            "> Vec\\<A> `Vec<B>` ` \\<i> \\![x](y)\n>\n> ```rs\n> Vec<C>\n> ```\n> \\<b> \\<!--"
        );
    }

    #[test]
    fn text_cannot_close_its_fence_or_span() {
        assert_eq!(fenced("", "```\nx"), "````\n```\nx\n````");
        assert_eq!(code("a`b"), "`` a`b ``");
    }
}
