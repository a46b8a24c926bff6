//! Seeded properties, over files of few distinct lines so that twins are everywhere.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use git_crit::text::search::LineIndex;
use git_crit::text::{Text, anchor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::sandbox::Sandbox;

#[derive(Debug, Clone)]
struct Case {
    before: Vec<u8>,
    after: Vec<u8>,
    selections: Vec<Range<usize>>,
}

fn cases(distinct: u32) -> impl Strategy<Value = Case> {
    let lines = move |count| prop::collection::vec(0..distinct, count);
    let edits = prop::collection::vec((0..40usize, 0..3usize, lines(0..3)), 1..6);
    let selections = prop::collection::vec((0..40usize, 1..4usize), 1..4);
    (lines(1..40), edits, selections, any::<[bool; 3]>()).prop_map(
        |(before, edits, selections, [crlf, ended_before, ended_after])| {
            let mut after = before.clone();
            for (at, removed, added) in edits {
                let at = at % (after.len() + 1);
                after.splice(at..(at + removed).min(after.len()), added);
            }
            let ending = if crlf { "\r\n" } else { "\n" };
            let file = |lines: &[u32], is_ended: bool| {
                let text: String =
                    lines.iter().map(|line| format!("text {line}{ending}")).collect();
                if is_ended { text.into_bytes() } else { text.trim_end().into() }
            };
            let select = |(start, count): (usize, usize)| {
                start % before.len()..(start % before.len() + count).min(before.len())
            };
            Case {
                before: file(&before, ended_before),
                after: file(&after, ended_after),
                selections: selections.into_iter().map(select).collect(),
            }
        },
    )
}

/// `PROPTEST_CASES` asks for a longer run.
pub fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |count| count.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

/// Comments on each selection, and then makes the edits.
fn commented(case: &Case) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("f", &case.before);
    let item = |lines: &Range<usize>| {
        format!(
            "{{\"path\":\"f\",\"start_line\":{},\"end_line\":{},\"body\":\"x\"}}\n",
            lines.start + 1,
            lines.end
        )
    };
    repo.crit_with_input("comment --batch", case.selections.iter().map(item).collect::<String>())
        .ok();
    repo.write("f", &case.after);
    repo
}

/// The before version after plain `git apply` of this patch.
fn patched(repo: &Sandbox, before: &[u8], patch: &[u8]) -> Vec<u8> {
    let scratch = repo.at("../scratch");
    scratch.write("f", before);
    if !patch.is_empty() {
        scratch.run(scratch.command("git").arg("apply"), patch).ok();
    }
    std::fs::read(scratch.dir.join("f")).unwrap()
}

/// The before version with those of the hunks that `wanted` picks.
fn with_hunks(
    case: &Case,
    hunks: &[serde_json::Value],
    wanted: impl Fn(&serde_json::Value) -> bool,
) -> Vec<u8> {
    let (mut lines, after): (Vec<_>, Vec<_>) = (
        case.before.split_inclusive(|b| *b == b'\n').collect(),
        case.after.split_inclusive(|b| *b == b'\n').collect(),
    );
    for hunk in hunks.iter().rev().filter(|hunk| wanted(hunk)) {
        let [old, old_lines, new, new_lines] = ["old_start", "old_lines", "new_start", "new_lines"]
            .map(|key| hunk[key].as_u64().unwrap() as usize);
        lines.splice(
            old - 1..old - 1 + old_lines,
            after[new - 1..new - 1 + new_lines].iter().copied(),
        );
    }
    lines.concat()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_found_anchor_has_the_selected_text(case in cases(5)) {
        let (before, after) = (Arc::new(Text::new(case.before)), Text::new(case.after));
        let contents = |text: &Text, lines: Range<usize>| lines.map(|line| text.content(line).to_vec()).collect::<Vec<_>>();
        for lines in case.selections {
            let selected = anchor::select(&LineIndex::new(&before), lines.clone());
            prop_assert_eq!(anchor::locate_once(&selected, &before, &before), Some(lines.clone()));
            if let Some(found) = anchor::locate_once(&selected, &before, &after) {
                prop_assert_eq!(contents(&after, found), contents(&before, lines));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_regions_patch_applies_to_the_before_version(case in cases(12)) {
        let repo = commented(&case);
        for label in 1..=case.selections.len() {
            let change = &repo.thread(&format!("R{label}"))["change"];
            let result = patched(&repo, &case.before, &repo.crit(&format!("diff R{label}")).bytes);
            let (before, after) = (change["before"].as_str().unwrap(), change["after"].as_str().unwrap());
            prop_assert_eq!(result.len() + before.len(), case.before.len() + after.len());
            prop_assert!(String::from_utf8(result).unwrap().contains(after));
        }
    }

    #[test]
    fn claimed_and_unclaimed_hunks_are_exactly_the_whole_difference(case in cases(12)) {
        let repo = commented(&case);
        let answer = repo.json("diff-since-review");
        let hunks = answer["files"][0]["hunks"].as_array().cloned().unwrap_or_default();
        let is_unclaimed = |hunk: &serde_json::Value| hunk["threads"].as_array().unwrap().is_empty();
        prop_assert_eq!(&with_hunks(&case, &hunks, |_| true), &case.after);
        prop_assert_eq!(&patched(&repo, &case.before, &repo.crit("diff-since-review").bytes), &case.after);
        let only_the_work = with_hunks(&case, &hunks, |hunk| !is_unclaimed(hunk));
        prop_assert_eq!(&patched(&repo, &only_the_work, &repo.crit("diff-since-review --unclaimed").bytes), &case.after);
        for label in (1..=case.selections.len()).map(|number| format!("R{number}")) {
            let own = patched(&repo, &case.before, &repo.crit(&format!("diff {label} --work")).bytes);
            prop_assert_eq!(own, with_hunks(&case, &hunks, |hunk| hunk["threads"].as_array().unwrap().contains(&label.clone().into())));
        }
    }

    #[test]
    fn undoing_all_work_and_all_unclaimed_hunks_gives_the_reviewed_tree(case in cases(12), stated in 1..40usize) {
        let repo = commented(&case);
        repo.write("helper", "stated\n");
        repo.write("stray", "nobody's\n");
        let labels = Vec::from_iter((1..=case.selections.len()).map(|number| format!("R{number}")));
        for label in labels.iter().rev() {
            repo.agent().crit(&format!("handle {label} -m done"));
        }
        repo.agent().crit("handle R1 -m done --also helper");
        // It is refused if no hunk is at that line.
        repo.agent().try_crit(&format!("handle R1 -m done --also f:{stated}"));

        let place = |path: &Value, hunk: &Value| format!("{path} {} {}", hunk["old_start"], hunk["new_start"]);
        let (mut by_thread, mut by_hunk, mut unclaimed) = (BTreeSet::new(), BTreeSet::new(), 0);
        let mut with_work = Vec::new();
        for label in &labels {
            let work = repo.thread(label)["change"]["work"].as_array().unwrap().clone();
            by_thread.extend(work.iter().map(|hunk| (place(&hunk["path"], hunk), label.clone())));
            with_work.extend(work.first().map(|_| label.as_str()));
        }
        for file in repo.json("diff-since-review")["files"].as_array().unwrap() {
            for hunk in file["hunks"].as_array().unwrap() {
                let owners = hunk["threads"].as_array().unwrap();
                by_hunk.extend(owners.iter().map(|label| (place(&file["path"], hunk), label.as_str().unwrap().to_owned())));
                unclaimed += usize::from(owners.is_empty());
            }
        }
        prop_assert_eq!(by_thread, by_hunk);
        let summary = &repo.json("status")["summary"];
        prop_assert_eq!(summary["unclaimed_hunks"].as_u64().unwrap() + summary["whitespace_hunks"].as_u64().unwrap(), unclaimed as u64);

        repo.run(repo.command("git").args(["apply", "-R"]), &repo.crit("diff-since-review --unclaimed").bytes).ok();
        repo.crit(&format!("revert {}", with_work.join(" ")));
        prop_assert_eq!(std::fs::read(repo.dir.join("f")).unwrap(), case.before);
        prop_assert_eq!(repo.git("status --porcelain").trim().to_owned(), "?? f");
    }

    #[test] fn revert_restores_the_region_byte_for_byte(case in cases(12)) {
        let repo = commented(&case);
        let hunks = repo.json("diff-since-review")["files"][0]["hunks"].as_array().cloned().unwrap_or_default();
        let labels: Vec<&str> = hunks.iter().flat_map(|hunk| hunk["threads"].as_array().unwrap()).map(|label| label.as_str().unwrap()).collect();
        if !labels.is_empty() {
            repo.agent().crit(&format!("handle {} -m done", labels.join(" ")));
            repo.crit(&format!("revert {}", labels.join(" ")));
        }
        let only_the_rest = with_hunks(&case, &hunks, |hunk| hunk["threads"].as_array().unwrap().is_empty());
        prop_assert_eq!(std::fs::read(repo.dir.join("f")).unwrap(), only_the_rest);
    }
}
