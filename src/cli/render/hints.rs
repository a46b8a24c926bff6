//! Next steps, as commands to run.

use crate::cli::output::Output;
use crate::document::NextStep;

pub fn hint(out: &mut Output, steps: impl IntoIterator<Item = NextStep>) {
    for step in steps {
        out.hint(words(step));
    }
}

fn words(step: NextStep) -> String {
    match step {
        NextStep::Handle(label) => format!(
            "read the threads with `git crit list --json`, and report with `git crit handle {label} -m SUMMARY`"
        ),
        NextStep::HandleAndRequest { first, was_approved: true } => format!(
            "threads were opened after this approval: report each with `git crit handle {first} -m SUMMARY`, then `git crit request` again"
        ),
        NextStep::HandleAndRequest { first, .. } => format!(
            "report each with `git crit handle {first} -m SUMMARY`, then `git crit request` again; `git crit prompt` shows their code"
        ),
        NextStep::RequestAgain => {
            "no thread waits for you: `git crit request` again, and wait".into()
        }
        NextStep::RequestAfterOvertaking => {
            "a push of those changes is held: undo them, or `git crit request` again".into()
        }
        NextStep::RequestForCode => {
            "that approves the document, and no code: go ahead, then `git crit request`".into()
        }
        NextStep::WaitAgain => "nothing is lost: run `git crit wait` again".into(),
        NextStep::ReadChange => {
            "read the change with `git crit review` or `git crit diff`, then `git crit mark PATH`"
                .into()
        }
        NextStep::ReadWhatIsNew => {
            "read what is new with `git crit diff-since-review --mark`".into()
        }
        NextStep::ReadRound(number) => format!(
            "read it with `git crit diff --round {number}`, and comment with `git crit comment --round {number} PATH:LINE`"
        ),
        NextStep::CheckWork(label) => format!(
            "check the work with `git crit show {label}`, then `git crit resolve {label}` or reply"
        ),
        NextStep::CheckRegression(label) => format!(
            "see `git crit show {label}`, then reopen it, or resolve it again to accept that"
        ),
        NextStep::ResolveToApprove(labels) => {
            let which =
                if let [only] = labels[..] { only.to_string() } else { "--status handled".into() };
            format!(
                "only handled threads block: to approve, `git crit resolve {which}` and submit again"
            )
        }
        NextStep::Send => "hand the open threads to your agent with `git crit send`".into(),
        NextStep::StartAgent => {
            "an agent gets this at its next `git crit wait`; or start one with `git crit send`"
                .into()
        }
        NextStep::Submit(round) => {
            let which = round.map(|number| format!(" --round {number}")).unwrap_or_default();
            format!("when you are done, `git crit submit{which}` hands your review to the agent")
        }
        NextStep::Gc(snapshots) => format!(
            "about {snapshots} snapshots are slowing `git fetch`; trim them with `git crit gc`"
        ),
    }
}
