//! The commit that last changed a line.

use super::ids::Time;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blame {
    pub commit: String,
    pub author: String,
    pub at: Time,
    pub summary: String,
}
