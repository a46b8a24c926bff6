//! Puts other people's text into Markdown so that it cannot end the construct that holds it.

use crate::text::safe;

fn backticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// A code span, on one line.
pub(super) fn code(text: &str) -> String {
    let (ticks, pad) = (backticks_around(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", safe::line(text))
}

/// A code block whose fence is longer than any run of backticks in it.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let fence = backticks_around(text, 3);
    format!(
        "{fence}{language}\n{}\n{fence}\n",
        safe::lines(text.strip_suffix('\n').unwrap_or(text))
    )
}

/// A block quote. A fence that is left open inside it ends with it.
pub(super) fn quoted(text: &str) -> String {
    safe::lines(text).lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_closes_its_own_fence_or_span() {
        assert_eq!(fenced("", "a\n````\n# b\n"), "`````\na\n````\n# b\n`````\n");
        assert_eq!(fenced("diff", "a\r```"), "````diff\na^M```\n````\n");
        assert_eq!(code("a`b\n# c"), "`` a`b^J# c ``");
        assert_eq!(quoted("```\n\n# a"), "> ```\n>\n> # a\n");
    }
}
