//! How bytes and flags are written in JSON.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::Result;

/// Stored as a string when it is UTF-8, and as an array of numbers otherwise.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match std::str::from_utf8(&self.0) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) => serializer.collect_seq(&self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        bstr::BString::deserialize(deserializer).map(|bytes| Self(bytes.into()))
    }
}

/// Lets serde leave a flag out when it is off.
pub fn is_false(flag: &bool) -> bool {
    !flag
}
