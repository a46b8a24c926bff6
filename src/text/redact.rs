//! Takes quoted code out of a message.

use std::cmp::Reverse;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

const WITHHELD: &str = "[withheld]";
/// A shorter text is in a message by chance.
const SHORTEST_QUOTATION: usize = 4;

/// The message without its fenced blocks.
pub fn without_code_blocks(message: &str) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    for (event, block) in Parser::new(message).into_offset_iter() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event {
            kept.extend([&message[done..block.start], WITHHELD]);
            done = block.end;
        }
    }
    kept + &message[done..]
}

/// The message without what it repeats of this code: a line, a string, or a side of an assignment.
pub fn without_quotations(message: &str, code: &str) -> String {
    let parts = code.split(['\n', '"', '\'', '`', '=']).flat_map(|part| part.split(": "));
    let parts = parts.map(|part| part.trim_matches([' ', '\t', '\r', ',', ';']));
    let mut quotations: Vec<&str> = code.lines().map(str::trim).chain(parts).collect();
    quotations.retain(|text| text.len() >= SHORTEST_QUOTATION && message.contains(text));
    quotations.sort_by_key(|text| Reverse(text.len()));
    let mut kept = vec![message];
    for quotation in quotations {
        kept = kept.into_iter().flat_map(|text| text.split(quotation)).collect();
    }
    kept.join(WITHHELD)
}
