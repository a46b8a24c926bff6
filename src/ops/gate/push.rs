//! What git tells a pre-push hook.

use crate::error::{Code, Result};
use crate::model::Oid;

/// One ref that `git push` is about to update.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Push {
    /// As it was typed, so `HEAD` and `main~2` too.
    pub local_ref: String,
    /// None for a deletion.
    pub local: Option<Oid>,
    pub remote_ref: String,
    /// None if the remote does not have the ref yet.
    pub remote: Option<Oid>,
}

impl Push {
    /// The lines that git gives a pre-push hook.
    pub fn parse_all(input: &str) -> Result<Vec<Self>> {
        let parse = |line: &str| {
            // The local ref may have spaces in it.
            let mut fields = line.trim_end().rsplitn(4, ' ');
            let id =
                |text: &str| text.parse::<Oid>().ok().map(|id| Some(id).filter(|id| !id.is_zero()));
            let (remote, remote_ref) = (id(fields.next()?)?, fields.next()?.to_owned());
            Some(Self {
                remote,
                remote_ref,
                local: id(fields.next()?)?,
                local_ref: fields.next()?.to_owned(),
            })
        };
        let bad = |line: &str| {
            Code::BadInput.error(
                format!("'{line}' is not a line that git gives a pre-push hook"),
                "to check the current branch by hand, run `git crit gate` with no arguments",
            )
        };
        input
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| parse(line).ok_or_else(|| bad(line)))
            .collect()
    }
}
