//! Hooks, man pages, completions and agents' settings.
