//! The full-screen reviewer.

mod review;

commands! {
    Review => review,
}
