//! A thread's state, from its events.

use git_crit::model::{
    Action, Author, AuthorKind, Event, Id, Label, Status, StatusChange, Thread, Time,
};
use serde_json::json;

/// The number is both its id and its time.
fn event(number: u64, is_by_agent: bool, action: Action) -> Event {
    let author = if is_by_agent { Author::agent("claude") } else { Author::human("reviewer") };
    let at = Time(number.try_into().unwrap());
    Event { id: Id(number), thread: Id(1), at, author, head: None, origin: None, action }
}

fn opening(intent: &str) -> Event {
    let opening = json!({ "branch": Id(9), "intent": intent, "body": "first", "before": {} });
    event(1, false, Action::Open(serde_json::from_value(opening).unwrap()))
}

fn reply(number: u64, is_by_agent: bool, body: &str) -> Event {
    event(number, is_by_agent, Action::Reply { body: body.into() })
}

fn status(number: u64, to: Status, supersedes: &[u64]) -> Event {
    let summary = (to == Status::Handled).then(|| format!("summary {number}"));
    let supersedes = supersedes.iter().copied().map(Id).collect();
    let change = StatusChange { supersedes, summary, ..StatusChange::to(to) };
    event(number, to == Status::Handled, Action::Status(Box::new(change)))
}

fn fold(later: &[Event]) -> Thread {
    Thread::fold(Label(1), [&[opening("change")], later].concat()).unwrap()
}

fn bodies(thread: &Thread) -> Vec<(usize, &str)> {
    thread.comments().map(|comment| (comment.number, comment.body)).collect()
}

#[test]
fn events_without_their_opening_are_no_thread() {
    assert!(Thread::fold(Label(1), vec![reply(2, true, "stray")]).is_none());
    assert!(Thread::fold(Label(1), Vec::new()).is_none());
}

#[test]
fn neither_order_nor_repeats_matter() {
    let handled = status(3, Status::Handled, &[]);
    let events =
        [opening("change"), reply(2, true, "a"), handled, status(4, Status::Resolved, &[3])];
    for start in 0..events.len() {
        let mut shuffled = events.to_vec();
        shuffled.rotate_left(start);
        shuffled.extend(events.iter().rev().cloned());
        let thread = Thread::fold(Label(1), shuffled).unwrap();
        assert_eq!((thread.events(), thread.status()), (&events[..], Status::Resolved));
    }
}

#[test]
fn the_opening_comes_first_even_if_a_clock_was_behind() {
    let early = Event { at: Time(0), ..reply(2, true, "early") };
    assert_eq!(bodies(&fold(&[early])), [(1, "first"), (2, "early")]);
}

#[test]
fn a_summary_outlasts_resolving_and_ends_with_reopening() {
    let (handled, resolved) = (status(2, Status::Handled, &[]), status(3, Status::Resolved, &[2]));
    let closed = fold(&[handled, resolved]);
    assert_eq!((closed.status(), closed.summary()), (Status::Resolved, Some("summary 2")));
    let reopened = closed.with([status(4, Status::Open, &[3])]);
    assert_eq!((reopened.status(), reopened.summary()), (Status::Open, None));
    assert_eq!(reopened.with([status(5, Status::Resolved, &[4])]).summary(), None);
}

#[test]
fn of_concurrent_verdicts_the_most_open_wins_until_both_are_superseded() {
    let (reopened, resolved) = (status(3, Status::Open, &[2]), status(4, Status::Resolved, &[2]));
    let thread = fold(&[status(2, Status::Handled, &[]), reopened, resolved]);
    assert_eq!((thread.status(), thread.status_heads()), (Status::Open, vec![Id(3), Id(4)]));
    assert_eq!(thread.with([status(5, Status::Resolved, &[4])]).status(), Status::Open);
    assert_eq!(thread.with([status(5, Status::Resolved, &[3, 4])]).status(), Status::Resolved);
}

#[test]
fn statuses_that_supersede_each_other_leave_the_thread_open() {
    let circle = [status(2, Status::Resolved, &[3]), status(3, Status::Resolved, &[2])];
    assert_eq!(fold(&circle).status(), Status::Open);
}

#[test]
fn the_last_edit_counts() {
    let edit = |number, body: &str| {
        event(number, false, Action::Edit { comment: Id(1), body: body.into() })
    };
    let thread = fold(&[edit(3, "third"), edit(2, "second")]);
    assert_eq!(bodies(&thread), [(1, "third")]);
    assert!(thread.comments().all(|comment| comment.edited));
}

#[test]
fn deleting_a_reply_renumbers_nothing_and_can_be_undone() {
    let deleted = event(4, false, Action::Delete { comment: Id(2) });
    let thread = fold(&[reply(2, true, "a"), reply(3, false, "b"), deleted]);
    assert_eq!(bodies(&thread), [(1, "first"), (3, "b")]);
    let restored = thread.with([event(5, false, Action::Restore { comment: Id(2) })]);
    assert_eq!(bodies(&restored), [(1, "first"), (2, "a"), (3, "b")]);
}

#[test]
fn notes_and_deleted_threads_neither_block_nor_wait_on_the_agent() {
    let note = Thread::fold(Label(1), vec![opening("note")]).unwrap();
    let deleted = fold(&[event(2, false, Action::Delete { comment: Id(1) })]);
    for (thread, blocks) in [(fold(&[]), true), (note, false), (deleted, false)] {
        assert_eq!((thread.is_blocking(), thread.waits_on_agent()), (blocks, blocks));
    }
}

#[test]
fn the_turn_passes_with_each_answer() {
    let mut thread = fold(&[]);
    for (next, turn) in [
        (reply(2, true, "Which one?"), Some(AuthorKind::Human)),
        (reply(3, false, "The first."), Some(AuthorKind::Agent)),
        (status(4, Status::Handled, &[]), Some(AuthorKind::Human)),
        (status(5, Status::Open, &[4]), Some(AuthorKind::Agent)),
        (status(6, Status::Resolved, &[5]), None),
    ] {
        thread = thread.with([next]);
        assert_eq!(
            (thread.turn(), thread.waits_on_agent()),
            (turn, turn == Some(AuthorKind::Agent))
        );
    }
}
