//! Which hunks belong to some selected lines.

use std::ops::Range;
use std::sync::Arc;

use git_crit::text::Text;
use git_crit::text::region::TextDiff;

use super::text;

/// The region's words before and after, or None if it is unchanged.
fn region(before: &str, after: &str, selected: Range<usize>) -> Option<(String, String)> {
    let diff = TextDiff::new(text(before), &text(after));
    let region = diff.region(selected);
    let words =
        |text: &Text, lines| String::from_utf8_lossy(text.excerpt(lines)).trim().replace('\n', " ");
    let (was, is) =
        (words(&diff.before, region.before.clone()), words(&diff.after, region.after.clone()));
    assert_eq!(region.is_changed(), was != is, "{was} became {is}");
    region.is_changed().then_some((was, is))
}

fn became(was: &str, is: &str) -> Option<(String, String)> {
    Some((was.to_owned(), is.to_owned()))
}

#[test]
fn an_edit_of_the_selected_lines_is_in_the_region() {
    assert_eq!(region("a b c d e", "a b X d e", 2..3), became("c", "X"));
    assert_eq!(region("a b c d e", "a b d e", 2..3), became("c", ""));
}

#[test]
fn an_edit_that_is_a_line_away_is_not() {
    assert_eq!(region("a b c d e", "X b c d Y", 2..3), None);
    assert_eq!(region("a b c d e", "a X Y b c d Z e", 2..3), None);
}

#[test]
fn lines_added_at_either_edge_are_in_it() {
    assert_eq!(region("a b c d e", "a b X c d e", 2..3), became("c", "X c"));
    assert_eq!(region("a b c d e", "a b c X d e", 2..3), became("c", "c X"));
}

#[test]
fn a_hunk_that_reaches_beyond_the_selection_widens_it() {
    assert_eq!(region("a b c d e", "a X e", 2..3), became("b c d", "X"));
}

#[test]
fn hunks_above_move_the_region_and_stay_out_of_it() {
    assert_eq!(region("a b c d e f", "X Y Z a b c D e f", 3..4), became("d", "D"));
    assert_eq!(region("a b c d e f", "c D e f", 3..4), became("d", "D"));
}

#[test]
fn a_long_selection_holds_each_of_its_hunks() {
    let diff = TextDiff::new(text("a b c d e f g"), &text("a B c d E f g"));
    assert_eq!(diff.region(1..5).hunks.len(), 2);
    assert_eq!(diff.region(0..2).hunks.len(), 1);
}

#[test]
fn the_first_and_last_lines_have_regions() {
    assert_eq!(region("a b c", "X a b c", 0..1), became("a", "X a"));
    assert_eq!(region("a b c", "a b c X", 2..3), became("c", "c X"));
    assert_eq!(region("a b c", "", 1..2), became("a b c", ""));
}

#[test]
fn converting_the_line_endings_changes_no_region() {
    let crlf = Arc::new(Text::new("a\r\nb\r\nc\r\n"));
    assert!(!TextDiff::new(text("a b c"), &crlf).region(1..2).is_changed());
}
