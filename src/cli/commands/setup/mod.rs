//! Set up.

mod install;
mod report;
mod target;
mod uninstall;

commands! {
    Install => install,
    Uninstall => uninstall,
}
