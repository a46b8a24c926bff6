//! Which commit `git rebase --autosquash` folds into which, by the rules of git-rebase(1).

use crate::model::{Commit, Oid};

const AMEND: &str = "amend! ";
const MARKERS: [&str; 3] = ["fixup! ", "squash! ", AMEND];

/// The subject or id that a `fixup!`, `squash!` or `amend!` names. None for any other subject.
pub fn named_by(subject: &str) -> Option<&str> {
    let rest = MARKERS.iter().find_map(|marker| subject.strip_prefix(marker))?.trim_start();
    Some(named_by(rest).unwrap_or(rest))
}

/// For each commit, the position of the one that it ends up in: its own, unless it is folded.
pub fn destinations(commits: &[Commit]) -> Vec<usize> {
    let subjects: Vec<String> = commits.iter().map(Commit::subject).collect();
    let mut destinations: Vec<usize> = Vec::new();
    for (at, subject) in subjects.iter().enumerate() {
        let first = |test: &dyn Fn(usize) -> bool| {
            (0..at).find(|&earlier| !commits[earlier].is_merge() && test(earlier))
        };
        let target = named_by(subject).and_then(|name| {
            first(&|it| subjects[it] == name)
                .or_else(|| first(&|it| is_abbreviation(name, commits[it].id)))
                .or_else(|| first(&|it| subjects[it].starts_with(name)))
        });
        destinations.push(target.map_or(at, |target| destinations[target]));
    }
    destinations
}

fn is_abbreviation(name: &str, id: Oid) -> bool {
    name.len() >= 4 && id.to_string().starts_with(name)
}

/// The message that a commit will have, since `git commit --fixup=reword:` rewords it from afar.
pub fn final_message(commits: &[Commit], at: usize) -> &str {
    let is_amend = |later: &usize| commits[*later].message.starts_with(AMEND);
    let amends: Vec<usize> = (at + 1..commits.len()).filter(is_amend).collect();
    if amends.is_empty() {
        return &commits[at].message;
    }
    let destinations = destinations(commits);
    let last = amends.into_iter().rfind(|later| destinations[*later] == at);
    let reworded = last.and_then(|later| commits[later].message.split_once("\n\n"));
    reworded.map_or(&commits[at].message, |(_, message)| message)
}
