//! Follows a fix from its region to the hunks that the text ties to it.

use std::cell::{OnceCell, RefCell};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::edits::{Edits, Part};
use crate::model::{Reason, Side};
use crate::text::links::{self, Digest, Novelty, WordEdit, digest};
use crate::text::tokens::{compound_names, words_of};

/// A line that more hunks than this add, or remove, is boilerplate and no sign of a move.
const MOST_COPIES: usize = 3;
/// When many requests get the same fix, its other places go to the first few. Giving them to all
/// would say no more, and would grow as threads times hunks.
pub const MOST_SHARERS: usize = 3;
const SIDES: [Side; 2] = [Side::Old, Side::New];

struct Traits {
    replacements: Vec<WordEdit>,
    /// Of the old side and of the new.
    novelties: [Novelty; 2],
}

pub struct Chains<'e> {
    edits: &'e Edits,
    traits: HashMap<Part, Traits>,
    /// The hunks that a chain may reach: by a replacement, and on each side by a line or a name.
    by_replacement: HashMap<Digest, Vec<Part>>,
    by_line: [HashMap<Digest, Vec<Part>>; 2],
    by_name: [HashMap<Digest, Vec<Part>>; 2],
    /// Every name on each side of each file.
    names: Vec<[OnceCell<HashSet<Digest>>; 2]>,
    /// How many threads have followed each replacement or name.
    followed: RefCell<HashMap<Digest, usize>>,
    /// By file.
    imports: HashMap<usize, Vec<Import<'e>>>,
}

/// One side of a hunk of imports, with its words that the file's other side has nowhere.
type Import<'e> = (Side, Vec<&'e [u8]>, Part);

impl<'e> Chains<'e> {
    /// A hunk in some thread's region is that thread's to explain, so no chain enters `regions`.
    pub fn new(edits: &'e Edits, regions: &HashSet<Part>) -> Self {
        let parts: Vec<Part> =
            edits.all_parts().filter(|part| !edits.is_whitespace(*part)).collect();
        let traits_of = |&part: &Part| {
            let (diff, hunk) = edits.hunk(part)?;
            let (old, new) = (diff.old_text(), diff.new_text());
            Some((
                part,
                Traits {
                    replacements: links::replacements(old, new, hunk),
                    novelties: links::novelties(old, new, hunk),
                },
            ))
        };
        let traits: Vec<(Part, Traits)> = parts.par_iter().filter_map(traits_of).collect();
        let (by_replacement, by_line, by_name, followed, imports) = Default::default();
        let names = edits.files.iter().map(|_| Default::default()).collect();
        let mut chains = Self {
            edits,
            traits: HashMap::default(),
            by_replacement,
            by_line,
            by_name,
            names,
            followed,
            imports,
        };
        for (part, traits) in traits.iter().filter(|(part, _)| !regions.contains(part)) {
            file_under(
                &mut chains.by_replacement,
                traits.replacements.iter().map(|it| &it.words),
                *part,
            );
            for import in imports_in(edits, *part) {
                chains.imports.entry(part.file).or_default().push(import);
            }
            for (side, novelty) in traits.novelties.iter().enumerate() {
                file_under(&mut chains.by_line[side], &novelty.lines, *part);
                file_under(&mut chains.by_name[side], &novelty.names, *part);
            }
        }
        chains.traits.extend(traits);
        chains
    }

    /// Adds to the work what its hunks in the region lead to, as far as `may_enter` allows.
    pub fn extend(&self, work: &mut BTreeMap<Part, Reason>, may_enter: impl Fn(Part) -> bool) {
        let in_region = work.iter().filter(|(_, reason)| **reason == Reason::Region);
        let mut queue: VecDeque<Part> = in_region.map(|(part, _)| *part).collect();
        let (mut replacements, mut names) = (HashSet::default(), HashSet::default());
        while let Some(part) = queue.pop_front() {
            let Some(traits) = self.traits.get(&part) else { continue };
            let mut reached = Vec::new();
            for side in 0..SIDES.len() {
                reached.extend(self.moves(traits, side).map(|part| (part, Reason::Moved)));
            }
            let made = traits.replacements.iter().map(|it| it.words);
            let fresh = Vec::from_iter(
                made.filter(|words| replacements.insert(*words) && self.may_follow(*words)),
            );
            for &other in fresh.iter().filter_map(|it| self.by_replacement.get(it)).flatten() {
                if links::repeats(&self.traits[&other].replacements, &replacements) {
                    reached.push((other, Reason::SameEdit));
                }
            }
            for (side, novelty) in traits.novelties.iter().enumerate() {
                for name in &novelty.names {
                    if let Some(others) = self.by_name[side].get(name)
                        && self.is_new(part, side, *name)
                        && names.insert((side, *name))
                        && self.may_follow(digest((side, name)))
                    {
                        let alike = others.iter().filter(|other| self.is_new(**other, side, *name));
                        reached.extend(alike.map(|part| (*part, Reason::NewName)));
                    }
                }
            }
            reached.extend(self.imports_for(part).map(|part| (part, Reason::NewName)));
            // The order of hashes must not decide which reason a hunk gets.
            reached.sort_by_key(|&(part, reason)| (reason != Reason::Moved, reason, part));
            for (part, reason) in reached {
                if let Entry::Vacant(vacant) = work.entry(part)
                    && may_enter(part)
                {
                    vacant.insert(reason);
                    queue.push_back(part);
                }
            }
        }
    }

    fn may_follow(&self, link: Digest) -> bool {
        let mut followed = self.followed.borrow_mut();
        let count = followed.entry(link).or_default();
        *count += 1;
        *count <= MOST_SHARERS
    }

    /// The hunks in its file that import a name which it is the first to use, or the last.
    fn imports_for(&self, part: Part) -> impl Iterator<Item = Part> {
        let (imports, hunk) = (self.imports.get(&part.file), self.edits.hunk(part));
        let needs = move |(side, words, _): &&Import| {
            hunk.is_some_and(|(diff, hunk)| {
                words_of(diff.lines_of(hunk, *side)).any(|it| words.contains(&it))
            })
        };
        imports.into_iter().flatten().filter(needs).map(|(.., part)| *part)
    }

    /// The hunks that have, on their other side, the lines of this side.
    fn moves(&self, traits: &Traits, side: usize) -> impl Iterator<Item = Part> {
        let (own, mut shared) = (&traits.novelties[side], HashMap::<Part, usize>::default());
        let holders = own.lines.iter().filter_map(|line| self.by_line[1 - side].get(line));
        for part in holders.filter(|parts| parts.len() <= MOST_COPIES).flatten() {
            *shared.entry(*part).or_default() += 1;
        }
        shared.retain(|part, lines| {
            links::is_move(*lines, own, &self.traits[part].novelties[1 - side])
        });
        shared.into_keys()
    }

    /// Whether an added name is the file's first use of it, or a removed one its last.
    fn is_new(&self, part: Part, side: usize, name: Digest) -> bool {
        let text = self.edits.files[part.file].diff.text(SIDES[1 - side]);
        let find = || compound_names(text.bytes()).map(digest).collect();
        !self.names[part.file][side].get_or_init(find).contains(&name)
    }
}

fn imports_in(edits: &Edits, part: Part) -> impl Iterator<Item = Import<'_>> {
    [(Side::Old, Side::New), (Side::New, Side::Old)].into_iter().filter_map(move |(side, other)| {
        let (diff, hunk) = edits.hunk(part)?;
        let mut words =
            links::imported_words(diff.lines_of(hunk, side), diff.lines_of(hunk, other))?;
        words.retain(|word| !words_of(diff.text(other).bytes()).any(|it| it == *word));
        Some((side, words, part))
    })
}

fn file_under<'k>(
    index: &mut HashMap<Digest, Vec<Part>>,
    keys: impl IntoIterator<Item = &'k Digest>,
    part: Part,
) {
    for key in keys {
        let parts = index.entry(*key).or_default();
        if parts.last() != Some(&part) {
            parts.push(part);
        }
    }
}
