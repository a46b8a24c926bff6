//! Draws what operations return as text for people. Users' text is made safe here.

pub mod diff;
mod diff_rows;
pub mod hints;
pub mod report;
pub mod setup;
pub mod table;
pub mod threads;
