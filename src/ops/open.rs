//! Where every front end starts.

use crate::analysis;
use crate::error::Result;
use crate::workspace::{Context, Workspace, open_with};

pub fn open(context: &Context) -> Result<Workspace> {
    open_with(context, analysis::threads_left_behind)
}
