//! Checking and trimming the store.

mod gc;
mod verify;

commands! {
    Gc => gc,
    Verify => verify,
}
