//! From the names in a patch to paths in the repository.

use bstr::ByteSlice;

use crate::model::{RepoPath, Side};

/// A file's old name and its new one.
pub enum PatchNames {
    /// Without the prefixes of git and its like, which count from the top of the repository.
    Bare([Vec<u8>; 2]),
    /// They may start with folders that are not the repository's, and one may be that of a copy,
    /// as in `x.c.orig`. None is `/dev/null`.
    Prefixed([Option<Vec<u8>>; 2]),
}

/// One way to read a patch's names.
#[derive(Clone, Copy)]
pub struct Naming {
    /// Whose name is the file's.
    pub side: Side,
    /// How many leading folders go, as with `patch -p`.
    pub strip: usize,
}

pub(super) fn unquoted(name: &[u8]) -> Vec<u8> {
    let plain =
        || name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name);
    RepoPath::unquoted(name).map_or_else(|| plain().to_vec(), |path| path.as_bytes().to_vec())
}

fn components(name: &[u8]) -> Vec<&[u8]> {
    name.split_str("/").filter(|part| *part != b".").collect()
}

impl PatchNames {
    pub(super) fn new(mut names: [Option<Vec<u8>>; 2]) -> Self {
        let mut sides = names.iter().zip(["a/", "b/"]);
        if !sides.all(|(name, prefix)| name.iter().all(|name| name.starts_with_str(prefix))) {
            return Self::Prefixed(names);
        }
        names.iter_mut().flatten().for_each(|name| *name = name.split_off(2));
        match names {
            [Some(old), Some(new)] if old != new => Self::Prefixed([Some(old), Some(new)]),
            [Some(name), _] | [_, Some(name)] => Self::Bare([name.clone(), name]),
            neither => Self::Prefixed(neither),
        }
    }

    /// What follows `diff --git`, if it is one path twice: alone, or under two different prefixes.
    pub(super) fn of_git(both: &[u8]) -> Option<Self> {
        let splits =
            both.find_iter(" ").map(|at| (unquoted(&both[..at]), unquoted(&both[at + 1..])));
        let (old, new) = splits.max_by_key(|(old, new)| shared_components(old, new))?;
        let (shared, parts) = (shared_components(&old, &new), components(&new));
        if shared == 0 {
            None
        } else if old.starts_with(b"a/") && new.starts_with(b"b/") {
            Some(Self::new([Some(old), Some(new)]))
        } else {
            let path = parts[parts.len() - shared..].join(&b'/');
            Some(Self::Bare([path.clone(), path]))
        }
    }

    /// The ways to read these names, the likeliest first.
    pub fn namings(&self, is_folder: impl Fn(&[u8]) -> bool) -> Vec<Naming> {
        let Self::Prefixed(names) = self else { return Vec::new() };
        let likeliest = match names {
            [Some(old), Some(new)] => {
                let starts_here =
                    |name: &[u8]| components(name).first().is_some_and(|it| is_folder(it));
                let shared = shared_components(old, new);
                if starts_here(new) || shared == 0 {
                    Naming { side: Side::New, strip: 0 }
                } else if starts_here(old) {
                    Naming { side: Side::Old, strip: 0 }
                } else {
                    Naming { side: Side::New, strip: components(new).len() - shared }
                }
            }
            _ => Naming { side: Side::New, strip: 0 },
        };
        let depth = names.iter().flatten().map(|name| components(name).len()).max();
        let both_sides = |strip| [Side::New, Side::Old].map(|side| Naming { side, strip });
        [likeliest].into_iter().chain((0..depth.unwrap_or(0)).flat_map(both_sides)).collect()
    }

    /// The old and the new path below a folder. None if nothing is left of the name.
    pub fn paths(
        &self,
        Naming { side, strip }: Naming,
        folder: &RepoPath,
    ) -> Option<[RepoPath; 2]> {
        let path = |name: &Vec<u8>| {
            let rest = components(name).get(strip..)?.join(&b'/');
            if rest.is_empty() { None } else { Some(folder.join(&rest)) }
        };
        match self {
            Self::Bare([old, new]) => Some([path(old)?, path(new)?]),
            Self::Prefixed([old, new]) => {
                let (own, other) = if side == Side::New { (new, old) } else { (old, new) };
                let path = path(own.as_ref().or(other.as_ref())?)?;
                Some([path.clone(), path])
            }
        }
    }
}

/// How many of their last components are the same.
fn shared_components(old: &[u8], new: &[u8]) -> usize {
    let pairs = components(old).into_iter().rev().zip(components(new).into_iter().rev());
    pairs.take_while(|(old, new)| old == new).count()
}
