//! Users' text in Markdown: it keeps its own formatting, and cannot reach what surrounds it.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::safe;

fn backticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A name or path as a code span, on one line.
pub fn code(text: &str) -> String {
    let (ticks, pad) = (backticks_around(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", safe::line(text))
}

/// A code block that no line of the text can close, whatever the text's line endings.
pub fn fenced(language: &str, text: &str) -> String {
    let (fence, text) = (backticks_around(text, 3), text.replace("\r\n", "\n"));
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{fence}{language}\n{}{ending}{fence}", safe::lines(&text))
}

/// One line in which no character has a meaning.
pub fn literal(text: &str) -> String {
    let escape = |c: char| if "\\`*_[]<>&#|~".contains(c) { format!("\\{c}") } else { c.into() };
    safe::line(text).chars().map(escape).collect()
}

/// A block quote, so that the text's headings do not pass for the page's. A block that is left
/// open inside it ends with it.
pub fn quoted(text: &str) -> String {
    let quote = |line: &str| if line.is_empty() { ">".to_owned() } else { format!("> {line}") };
    safe::lines(text).lines().map(quote).collect::<Vec<_>>().join("\n")
}

/// A comment that is safe to render, with any block that it leaves open closed. Outside code, HTML
/// and images are spelled out: `Vec<String>` would vanish, and an image would be fetched.
pub fn contained(text: &str) -> String {
    // The parser must not take anything for HTML, or it would miss the code inside it.
    let text = safe::lines(text).trim_end_matches('\n').to_owned();
    let probe = text.replace('<', "x") + "\n\nx";
    let (mut result, mut done, mut closing) = (String::new(), 0, String::new());
    for (event, range) in Parser::new(&probe).into_offset_iter() {
        if let Event::Code(_) | Event::Start(Tag::CodeBlock(_)) = event
            && range.start < text.len()
        {
            result += &without_html(&text[done..range.start]);
            done = range.end.min(text.len());
            result += &text[range.start..done];
            if range.end == probe.len() {
                let mark = probe[range.start..].chars().next();
                closing = probe[range].chars().take_while(|c| Some(*c) == mark).collect();
            }
        }
    }
    result += &without_html(&text[done..]);
    if closing.is_empty() { result } else { format!("{result}\n{closing}") }
}

fn without_html(text: &str) -> String {
    let (mut escaped, mut follows_backslash) = (String::new(), false);
    for (at, c) in text.char_indices() {
        if !follows_backslash && (c == '<' || text[at..].starts_with("![")) {
            escaped.push('\\');
        }
        escaped.push(c);
        follows_backslash = c == '\\' && !follows_backslash;
    }
    escaped
}

/// The text without its first closed block in this language, and that block's content.
pub fn take_block(text: &str, language: &str) -> Option<(String, String)> {
    let is_it = |event: &Event<'_>| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) if **name == *language);
    // A block in a quotation or a list is someone else's, or an example.
    let starts_a_line =
        |at: usize| text[..at].rsplit('\n').next().is_some_and(|before| before.trim().is_empty());
    let probe = format!("{text}\n\nx");
    let mut events = Parser::new(&probe).into_offset_iter();
    let (_, block) = events.find(|(event, range)| is_it(event) && starts_a_line(range.start))?;
    let content = events.map_while(|(event, _)| {
        if let Event::Text(lines) = event { Some(lines.into_string()) } else { None }
    });
    let (above, below) = (text[..block.start].trim_end_matches(' '), text.get(block.end..)?);
    let rest = match below.strip_prefix('\n') {
        Some(below) => format!("{above}{below}"),
        None => above.strip_suffix('\n').unwrap_or(above).to_owned(),
    };
    Some((rest, content.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_is_spelled_out_except_in_code() {
        assert_eq!(
            quoted(&contained("Vec<A> `Vec<B>` ` <i> ![x](y)\n\n```rs\nVec<C>\n```\n\\<b> <!--")),
            "> Vec\\<A> `Vec<B>` ` \\<i> \\![x](y)\n>\n> ```rs\n> Vec<C>\n> ```\n> \\<b> \\<!--"
        );
        assert_eq!(contained("<p>\n~~~~\n<b>"), "\\<p>\n~~~~\n<b>\n~~~~");
    }

    #[test]
    fn nothing_closes_its_own_fence_or_span() {
        assert_eq!(fenced("", "a\n````\n# b\n"), "`````\na\n````\n# b\n`````");
        assert_eq!(fenced("diff", "a\r```"), "````diff\na^M```\n````");
        assert_eq!(code("a`b\n# c"), "`` a`b^J# c ``");
        assert_eq!(quoted("```\n\n# a"), "> ```\n>\n> # a");
    }
}
