//! What the MCP server and the language server share of JSON-RPC.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// The id of a request that cannot be read whole, such as one nested too deeply, so that it can
/// still be answered. None for any other message.
pub fn request_id<Id: DeserializeOwned>(message: &[u8]) -> Option<Id> {
    // serde_json passes over the other fields without recursion.
    #[derive(Deserialize)]
    struct Envelope<Id> {
        id: Id,
        #[serde(rename = "method")]
        _method: IgnoredAny,
    }
    serde_json::from_slice(message).ok().map(|envelope: Envelope<Id>| envelope.id)
}
