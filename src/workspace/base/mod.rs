//! Where the change under review starts. It hides nothing that a push would publish, unless the
//! person names it or has a review of what it hides.

mod find;
mod landed;
mod parents;
mod query;

pub use find::find_base;
pub use query::{Base, BaseQuery, BaseSource};
