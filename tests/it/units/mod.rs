//! The logic that stands alone, called directly and without the program.

mod fold;
mod merging;
mod regions;
mod watching;

use std::sync::Arc;

use git_crit::text::Text;

/// One line for each word.
fn text(words: &str) -> Arc<Text> {
    Arc::new(Text::new(
        words.split_whitespace().map(|word| format!("{word}\n")).collect::<String>(),
    ))
}
