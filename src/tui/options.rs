//! What the screen is started with.

use std::path::Path;

use super::theme::{Background, Colors};
use crate::error::Result;

/// What the command line knows of the surroundings.
pub struct ScreenOptions {
    pub colors: Colors,
    /// None to ask the terminal.
    pub background: Option<Background>,
    /// Runs an editor's command on a file.
    pub run_editor: fn(&str, &Path) -> Result<()>,
    /// Puts text on the clipboard, and says how.
    pub copy: fn(&str) -> Result<String>,
}
