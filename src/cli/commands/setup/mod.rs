//! Set up.

mod install;
mod target;
mod uninstall;

commands! {
    Install => install,
    Uninstall => uninstall,
}
