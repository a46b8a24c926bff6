//! The parts of a SARIF 2.1.0 log that are read.

use foldhash::HashMap;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(expecting = "a SARIF log")]
pub struct Log {
    #[serde(rename = "version")]
    _version: Option<SarifVersion>,
    pub runs: Vec<Run>,
}

/// Earlier versions have another shape, and would pass for having no locations.
#[derive(Deserialize)]
enum SarifVersion {
    #[serde(rename = "2.1.0")]
    Current,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a run")]
pub struct Run {
    pub tool: SarifTool,
    pub results: Option<Vec<SarifResult>>,
    pub invocations: Option<Vec<SarifInvocation>>,
    pub artifacts: Option<Vec<Artifact>>,
    pub original_uri_base_ids: Option<HashMap<String, ArtifactLocation>>,
    pub column_kind: Option<ColumnKind>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SarifInvocation {
    pub execution_successful: Option<bool>,
    pub tool_execution_notifications: Option<Vec<Notification>>,
    pub tool_configuration_notifications: Option<Vec<Notification>>,
}

/// What a tool says about its own run.
#[derive(Deserialize)]
pub struct Notification {
    pub level: Option<Level>,
    pub message: Option<SarifMessage>,
    pub locations: Option<Vec<SarifLocation>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ColumnKind {
    Utf16CodeUnits,
    UnicodeCodePoints,
}

#[derive(Deserialize)]
pub struct SarifTool {
    pub driver: Component,
    pub extensions: Option<Vec<Component>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Component {
    pub name: String,
    pub rules: Option<Vec<SarifRule>>,
    pub global_message_strings: Option<HashMap<String, SarifMessage>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SarifRule {
    pub id: Option<String>,
    pub help_uri: Option<String>,
    pub short_description: Option<SarifMessage>,
    pub message_strings: Option<HashMap<String, SarifMessage>>,
    pub default_configuration: Option<Configuration>,
}

#[derive(Deserialize)]
pub struct Configuration {
    pub level: Option<Level>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    None,
    Note,
    Warning,
    Error,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ResultKind {
    Fail,
    Pass,
    NotApplicable,
    Informational,
    Review,
    Open,
}

/// SARIF calls it a result.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a result")]
pub struct SarifResult {
    pub message: SarifMessage,
    pub rule_id: Option<String>,
    pub rule_index: Option<i64>,
    pub rule: Option<Reference>,
    pub kind: Option<ResultKind>,
    pub level: Option<Level>,
    pub baseline_state: Option<String>,
    pub suppressions: Option<Vec<Suppression>>,
    pub locations: Option<Vec<SarifLocation>>,
    pub related_locations: Option<Vec<SarifLocation>>,
    pub fixes: Option<Vec<SarifFix>>,
    pub fingerprints: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    pub id: Option<String>,
    pub index: Option<i64>,
    pub tool_component: Option<Box<Reference>>,
}

#[derive(Deserialize)]
pub struct Suppression {
    pub status: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a message object")]
pub struct SarifMessage {
    pub text: Option<String>,
    pub markdown: Option<String>,
    pub id: Option<String>,
    pub arguments: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SarifLocation {
    pub physical_location: Option<PhysicalLocation>,
    pub message: Option<SarifMessage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhysicalLocation {
    pub artifact_location: Option<ArtifactLocation>,
    pub region: Option<SarifRegion>,
}

#[derive(Deserialize)]
pub struct Artifact {
    pub location: Option<ArtifactLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactLocation {
    pub uri: Option<String>,
    pub uri_base_id: Option<String>,
    pub index: Option<i64>,
}

/// An offset or an index of -1 means that there is none.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SarifRegion {
    pub start_line: Option<usize>,
    pub start_column: Option<usize>,
    pub end_line: Option<usize>,
    pub end_column: Option<usize>,
    pub char_offset: Option<i64>,
    pub char_length: Option<usize>,
    pub byte_offset: Option<i64>,
    pub byte_length: Option<usize>,
    pub snippet: Option<Content>,
}

#[derive(Deserialize)]
pub struct Content {
    pub text: Option<String>,
    pub binary: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SarifFix {
    pub artifact_changes: Vec<ArtifactChange>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactChange {
    pub artifact_location: ArtifactLocation,
    pub replacements: Vec<Replacement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replacement {
    pub deleted_region: SarifRegion,
    pub inserted_content: Option<Content>,
}
