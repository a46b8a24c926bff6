//! Syntax colours, worked out on a thread of their own for just the lines that are on screen.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use foldhash::HashMap;
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::model::Oid;
use crate::text::patch::FileSide;
use crate::text::{Text, lossy};

pub const THREAD_NAME: &str = "syntax";
const CHUNK_LINES: usize = 64;
/// Further than this from a known state, parsing starts afresh just above the wanted lines.
const MOST_CHUNKS_TO_CATCH_UP: usize = 24;
const MOST_CHUNKS_KEPT: usize = 1000;
const LONGEST_LINE: usize = 1000;
/// A syntax's compiled patterns take tens of megabytes, and are only freed along with the whole set.
const MOST_SYNTAXES_KEPT: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SyntaxToken {
    Plain,
    Comment,
    String,
    Keyword,
    Constant,
    Type,
    Function,
}

/// The first that matches the innermost scope wins.
const TOKENS: [(&str, SyntaxToken); 21] = [
    ("comment", SyntaxToken::Comment),
    ("string", SyntaxToken::String),
    ("constant", SyntaxToken::Constant),
    ("keyword.operator", SyntaxToken::Plain),
    ("keyword", SyntaxToken::Keyword),
    ("storage", SyntaxToken::Keyword),
    ("variable.language", SyntaxToken::Keyword),
    ("variable.function", SyntaxToken::Function),
    ("entity.name.function", SyntaxToken::Function),
    ("entity.name.tag", SyntaxToken::Function),
    ("entity.name.section", SyntaxToken::Function),
    ("entity.other.attribute-name", SyntaxToken::Constant),
    ("entity", SyntaxToken::Type),
    ("support.function", SyntaxToken::Function),
    ("support.macro", SyntaxToken::Function),
    ("support.constant", SyntaxToken::Constant),
    ("support", SyntaxToken::Type),
    ("markup.heading", SyntaxToken::Function),
    ("markup.raw", SyntaxToken::String),
    ("markup.underline.link", SyntaxToken::Type),
    ("meta.interpolation", SyntaxToken::Plain),
];

/// Where each run of a line ends, in bytes, and what it is.
type Runs = Vec<(usize, SyntaxToken)>;
/// A blob, and the [`edition`] of it.
type TextId = (Oid, u64);
/// A text, and a chunk of its lines.
type Key = (TextId, usize);
type Wish = (FileSide, Key);

pub struct Chunk(Key, Vec<Runs>);

/// The screen's side: what is known, and what the last frame lacked.
pub struct Highlights {
    known: HashMap<Key, Vec<Runs>>,
    lacking: Vec<Wish>,
    asked: Vec<Key>,
    worker: Option<Sender<Vec<Wish>>>,
    deliver: Arc<dyn Fn(Vec<Chunk>) + Send + Sync>,
}

/// Tells apart texts that have one blob's id, as the sides of a diff with only some hunks have.
pub fn edition(text: &Text) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text.bytes())
}

impl Highlights {
    pub fn new(deliver: impl Fn(Vec<Chunk>) + Send + Sync + 'static) -> Self {
        let (known, deliver) = (HashMap::default(), Arc::new(deliver));
        Self { known, lacking: Vec::new(), asked: Vec::new(), worker: None, deliver }
    }

    /// Empty until the line has been parsed.
    pub fn of(&mut self, side: &FileSide, edition: u64, line: usize) -> &[(usize, SyntaxToken)] {
        let wanted = ((side.entry.id, edition), line / CHUNK_LINES);
        let Some(chunk) = self.known.get(&wanted) else {
            if !self.lacking.iter().any(|(_, key)| *key == wanted) {
                self.lacking.push((side.clone(), wanted));
            }
            return &[];
        };
        chunk.get(line % CHUNK_LINES).map_or(&[], Vec::as_slice)
    }

    /// Asks for what the frame just drawn lacked, in place of anything asked for before.
    pub fn ask(&mut self) {
        let lacking = std::mem::take(&mut self.lacking);
        if lacking.iter().all(|(_, key)| self.asked.contains(key)) {
            return;
        }
        self.asked = lacking.iter().map(|(_, key)| *key).collect();
        let worker = self.worker.get_or_insert_with(|| {
            let (sender, wishes) = crossbeam_channel::unbounded();
            let deliver = self.deliver.clone();
            // Without the thread, code is only plainer.
            let thread = std::thread::Builder::new().name(THREAD_NAME.to_owned());
            let _ = thread.spawn(move || serve(&wishes, &*deliver));
            sender
        });
        let _ = worker.send(lacking);
    }

    pub fn insert(&mut self, chunks: Vec<Chunk>) {
        if self.known.len() > MOST_CHUNKS_KEPT {
            self.known.clear();
            self.asked.clear();
        }
        self.known.extend(chunks.into_iter().map(|Chunk(key, lines)| (key, lines)));
    }
}

/// How far one text has been parsed.
struct Progress {
    next_chunk: usize,
    state: ParseState,
    scopes: ScopeStack,
}

struct Parser {
    syntaxes: SyntaxSet,
    used: BTreeSet<String>,
    tokens: Vec<(Scope, SyntaxToken)>,
    progress: HashMap<TextId, Progress>,
}

fn serve(wishes: &Receiver<Vec<Wish>>, deliver: &dyn Fn(Vec<Chunk>)) {
    let mut parser = Parser::new();
    while let Ok(first) = wishes.recv() {
        let latest = wishes.try_iter().last().unwrap_or(first);
        if parser.is_too_full_for(&latest) {
            drop(parser);
            parser = Parser::new();
        }
        parser.progress.retain(|text, _| latest.iter().any(|(_, key)| key.0 == *text));
        for (side, key) in &latest {
            if !wishes.is_empty() {
                break;
            }
            let mut chunks = parser.parse_to(side, *key);
            // Lines without a syntax are known too: they are plain.
            if chunks.is_empty() {
                chunks.push(Chunk(*key, Vec::new()));
            }
            deliver(chunks);
        }
    }
}

fn syntax_of<'s>(set: &'s SyntaxSet, side: &FileSide, text: &Text) -> Option<&'s SyntaxReference> {
    let name = lossy(side.path.name());
    let by_extension = || set.find_syntax_by_extension(name.rsplit_once('.')?.1);
    let by_first_line = || {
        let first = text.contents().next().filter(|line| line.starts_with(b"#!"))?;
        set.find_syntax_by_first_line(&lossy(first))
    };
    set.find_syntax_by_extension(&name).or_else(by_extension).or_else(by_first_line)
}

impl Parser {
    fn new() -> Self {
        let token = |(name, token): (&str, SyntaxToken)| Some((Scope::new(name).ok()?, token));
        Self {
            syntaxes: two_face::syntax::extra_newlines(),
            used: BTreeSet::new(),
            tokens: TOKENS.into_iter().filter_map(token).collect(),
            progress: HashMap::default(),
        }
    }

    fn is_too_full_for(&self, wishes: &[Wish]) -> bool {
        let name = |(side, _): &Wish| {
            Some(syntax_of(&self.syntaxes, side, side.text.as_ref()?)?.name.clone())
        };
        let needed: BTreeSet<String> = wishes.iter().filter_map(name).collect();
        self.used.union(&needed).count() > MOST_SYNTAXES_KEPT.max(needed.len()).max(self.used.len())
    }

    /// The wanted chunk, and those that had to be parsed on the way to it.
    fn parse_to(&mut self, side: &FileSide, (id, wanted): Key) -> Vec<Chunk> {
        let Some(text) = &side.text else { return Vec::new() };
        let Some(syntax) = syntax_of(&self.syntaxes, side, text) else { return Vec::new() };
        self.used.insert(syntax.name.clone());
        let is_near = |chunk: usize| (chunk..=chunk + MOST_CHUNKS_TO_CATCH_UP).contains(&wanted);
        let known = self.progress.remove(&id).filter(|progress| is_near(progress.next_chunk));
        let mut progress = known.unwrap_or_else(|| Progress {
            next_chunk: if is_near(0) { 0 } else { wanted - 1 },
            state: ParseState::new(syntax),
            scopes: ScopeStack::new(),
        });
        let first = progress.next_chunk;
        let parse = |chunk: usize| Chunk((id, chunk), self.parse_chunk(text, &mut progress));
        let chunks = (first..=wanted).map(parse).collect();
        self.progress.insert(id, progress);
        chunks
    }

    fn parse_chunk(&self, text: &Text, progress: &mut Progress) -> Vec<Runs> {
        let start = progress.next_chunk * CHUNK_LINES;
        progress.next_chunk += 1;
        let lines = start..text.len().min(start + CHUNK_LINES);
        let runs = |line| self.parse_line(text.content(line), progress).unwrap_or_default();
        lines.map(runs).collect()
    }

    fn parse_line(&self, line: &[u8], progress: &mut Progress) -> Option<Runs> {
        let line = str::from_utf8(line).ok().filter(|line| line.len() <= LONGEST_LINE)?;
        let line = format!("{line}\n");
        let steps = progress.state.parse_line(&line, &self.syntaxes).ok()?;
        let mut runs = Runs::new();
        for (bytes, step) in ScopeRangeIterator::new(&steps, &line) {
            progress.scopes.apply(step).ok()?;
            let known =
                |scope: &Scope| self.tokens.iter().find(|(kind, _)| kind.is_prefix_of(*scope));
            let token = progress.scopes.as_slice().iter().rev().find_map(known);
            let token = token.map_or(SyntaxToken::Plain, |(_, token)| *token);
            match runs.last_mut() {
                Some((end, last)) if *last == token => *end = bytes.end,
                _ if bytes.is_empty() => {}
                _ => runs.push((bytes.end, token)),
            }
        }
        Some(runs)
    }
}
