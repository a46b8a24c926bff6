//! Findings from SARIF 2.1.0.

mod log;

use foldhash::HashMap;

use self::log::{
    ArtifactLocation, ColumnKind, Component, Level, Log, ResultKind, Run, SarifLocation,
    SarifMessage, SarifRegion, SarifResult, SarifRule,
};
use super::files::FileName;
use super::finding::{Finding, Findings, ReportRemarks, said_by, see_also};
use super::fix::Fix;
use super::habits::Habits;
use super::span::{Span, Unit};
use crate::exchange::export::sarif::{SARIF_THREAD_KEY, SARIF_TOOL};

/// The names that tools give to the top of the sources, wherever it was on their machine.
const TOP_NAMES: [&str; 5] = ["SRCROOT", "REPOROOT", "PROJECTROOT", "ROOTPATH", "WORKSPACE"];
/// Bases may refer to each other in a circle.
const MOST_BASES: usize = 16;

pub fn findings(logs: &[Log]) -> Findings {
    let mut findings = Findings::default();
    for (run_number, run) in logs.iter().flat_map(|log| &log.runs).enumerate() {
        let reader = Reader::new(run);
        reader.note_failures(&mut findings.remarks);
        for (number, result) in run.results.iter().flatten().enumerate() {
            if result.is_dismissed() {
                findings.remarks.dismissed += 1;
            } else {
                let place = format!("runs[{run_number}].results[{number}]");
                findings.add(reader.finding(result, place));
            }
        }
    }
    findings
}

struct Reader<'r> {
    run: &'r Run,
    rules: HashMap<&'r str, &'r SarifRule>,
    habits: Habits,
}

fn nth<T>(items: &Option<Vec<T>>, index: Option<i64>) -> Option<&T> {
    items.as_ref()?.get(usize::try_from(index?).ok()?)
}

impl SarifResult {
    fn is_dismissed(&self) -> bool {
        let suppressions = self.suppressions.as_deref().unwrap_or_default();
        let mut statuses = suppressions.iter().map(|suppression| suppression.status.as_deref());
        (!suppressions.is_empty() && statuses.all(|one| matches!(one, None | Some("accepted"))))
            || matches!(self.kind, Some(ResultKind::Pass | ResultKind::NotApplicable))
            || self.baseline_state.as_deref() == Some("absent")
    }
}

impl SarifRegion {
    fn span(&self) -> Option<Span> {
        let given = |number: Option<usize>| number.filter(|&number| number > 0);
        let offset = |start: Option<i64>| usize::try_from(start?).ok();
        if let Some(first) = given(self.start_line) {
            Some(Span::Columns {
                start: (first, given(self.start_column).unwrap_or(1)),
                end: (given(self.end_line).unwrap_or(first), given(self.end_column)),
            })
        } else if let Some(start) = offset(self.char_offset) {
            Some(Span::Characters { start, length: self.char_length.unwrap_or(0) })
        } else {
            Some(Span::Bytes {
                start: offset(self.byte_offset)?,
                length: self.byte_length.unwrap_or(0),
            })
        }
    }
}

impl<'r> Reader<'r> {
    fn new(run: &'r Run) -> Self {
        let components = run.tool.extensions.iter().flatten().chain([&run.tool.driver]);
        let rules = components.flat_map(|component| component.rules.iter().flatten());
        let unit = run.column_kind.map(|kind| match kind {
            ColumnKind::Utf16CodeUnits => Unit::Utf16,
            ColumnKind::UnicodeCodePoints => Unit::CodePoints,
        });
        let rules = rules.filter_map(|rule| Some((rule.id.as_deref()?, rule))).collect();
        Self { run, rules, habits: Habits::in_sarif(&run.tool.driver.name, unit) }
    }

    fn note_failures(&self, remarks: &mut ReportRemarks) {
        let (tool, earlier) = (&self.run.tool.driver, remarks.failures.len());
        let mut invocations = self.run.invocations.iter().flatten();
        let lists = invocations.clone().flat_map(|invocation| {
            [&invocation.tool_configuration_notifications, &invocation.tool_execution_notifications]
        });
        for notification in lists.flatten().flatten() {
            let said = match notification.level {
                Some(Level::Error) => &mut remarks.failures,
                Some(Level::Warning) | None => &mut remarks.warnings,
                Some(Level::Note | Level::None) => continue,
            };
            let file = notification.locations.iter().flatten().find_map(|location| {
                self.file(location.physical_location.as_ref()?.artifact_location.as_ref()?)
            });
            let message = notification.message.as_ref().map(|message| words(message, None, tool));
            let path = file.as_ref().map(|file| file.path.as_str());
            said.push(said_by(&tool.name, path, &message.unwrap_or_default()));
        }
        // A run that found nothing has an empty list of results.
        let has_failed = self.run.results.is_none()
            || invocations.any(|invocation| invocation.execution_successful == Some(false));
        if has_failed && remarks.failures.len() == earlier {
            remarks.failures.push(said_by(&tool.name, None, "its run did not finish"));
        }
    }

    fn finding(&self, result: &SarifResult, place: String) -> Finding {
        let reference = result.rule.as_ref();
        let extension = reference.and_then(|rule| rule.tool_component.as_ref()?.index);
        let component = nth(&self.run.tool.extensions, extension).unwrap_or(&self.run.tool.driver);
        let id = result.rule_id.as_deref().or(reference.and_then(|rule| rule.id.as_deref()));
        let index = reference.and_then(|rule| rule.index).or(result.rule_index);
        let rule = nth(&component.rules, index).or_else(|| self.rules.get(id?).copied());
        let level = match result.kind {
            None | Some(ResultKind::Fail) => {
                result.level.or_else(|| rule?.default_configuration.as_ref()?.level)
            }
            _ => result.level.or(Some(Level::None)),
        };
        let mut locations = result.locations.iter().flatten();
        let physical = locations.find_map(|location| location.physical_location.as_ref());
        let file = physical.and_then(|physical| self.file(physical.artifact_location.as_ref()?));
        let region = physical.and_then(|physical| physical.region.as_ref());
        let snippet = region.and_then(|region| region.snippet.as_ref()?.text.clone());
        let related = locations.chain(result.related_locations.iter().flatten());
        let related = related.filter_map(|location| self.describe(location));
        let fixes = result.fixes.iter().flatten().map(|fix| self.fix(fix, file.as_ref()));
        let thread = result.fingerprints.as_ref().and_then(|prints| prints.get(SARIF_THREAD_KEY));
        Finding {
            tool: self.run.tool.driver.name.clone(),
            habits: self.habits,
            rule: id.or_else(|| rule?.id.as_deref()).map(str::to_owned),
            message: words(&result.message, rule, component),
            is_minor: matches!(level, Some(Level::None | Level::Note)),
            span: region.map(|region| region.span().unwrap_or(Span::NOWHERE)),
            snippet: snippet.filter(|snippet| !snippet.trim().is_empty()),
            fixes: fixes.filter(|fix| fix.is_partial || !fix.edits.is_empty()).collect(),
            details: related.chain(rule.and_then(|rule| rule.help_uri.clone())).collect(),
            exported_from: thread.and_then(|id| id.parse().ok()),
            file,
            place,
        }
    }

    /// None for the top of the sources, which stands for the whole review.
    fn file(&self, location: &ArtifactLocation) -> Option<FileName> {
        let listed = || nth(&self.run.artifacts, location.index)?.location.as_ref();
        let location = if location.uri.is_some() { location } else { listed()? };
        let (mut uri, mut from_top) = (location.uri.clone()?, None);
        let mut base_id = location.uri_base_id.as_deref();
        for _ in 0..MOST_BASES {
            let Some(id) = base_id else { break };
            if is_absolute(&uri) {
                break;
            }
            let base = self.run.original_uri_base_ids.as_ref().and_then(|bases| bases.get(id));
            let base_uri = base.and_then(|base| base.uri.as_deref());
            let is_top = TOP_NAMES.contains(&id.trim_matches('%').to_uppercase().as_str());
            if base_uri.is_none() || is_top {
                from_top = Some(path_of(&uri));
            }
            if let Some(base_uri) = base_uri.filter(|base_uri| !base_uri.is_empty()) {
                uri = format!("{}/{uri}", base_uri.strip_suffix('/').unwrap_or(base_uri));
            }
            base_id = base.and_then(|base| base.uri_base_id.as_deref());
        }
        let path = path_of(&uri);
        let is_top = matches!(from_top.as_ref().unwrap_or(&path).as_str(), "" | "." | "./");
        (!is_top).then_some(FileName { path, from_top })
    }

    fn fix(&self, fix: &log::SarifFix, file: Option<&FileName>) -> Fix {
        let mut read = Fix::default();
        for change in &fix.artifact_changes {
            let changed = self.file(&change.artifact_location);
            let is_here = changed.map(|name| name.path).as_ref() == file.map(|name| &name.path);
            for replacement in &change.replacements {
                let text = match &replacement.inserted_content {
                    Some(content) if content.binary.is_some() => content.text.clone(),
                    Some(content) => Some(content.text.clone().unwrap_or_default()),
                    None => Some(String::new()),
                };
                match replacement.deleted_region.span().zip(text) {
                    Some(edit) if is_here => read.edits.push(edit),
                    _ => read.is_partial = true,
                }
            }
        }
        read
    }

    fn describe(&self, location: &SarifLocation) -> Option<String> {
        let physical = location.physical_location.as_ref()?;
        let file = self.file(physical.artifact_location.as_ref()?)?;
        Some(see_also(
            file.from_top.as_ref().unwrap_or(&file.path),
            physical.region.as_ref().and_then(|region| region.start_line),
            location.message.as_ref().and_then(|message| message.text.clone()),
        ))
    }
}

fn is_absolute(uri: &str) -> bool {
    uri.starts_with('/') || url::Url::parse(uri).is_ok()
}

/// Any other scheme than `file` stays in the path, which then names no file here.
fn path_of(uri: &str) -> String {
    let local =
        ["file://localhost", "file://", "file:"].iter().find_map(|start| uri.strip_prefix(start));
    percent_encoding::percent_decode_str(local.unwrap_or(uri)).decode_utf8_lossy().into_owned()
}

/// The message's text, looked up by its id if need be, with its arguments filled in.
fn words(message: &SarifMessage, rule: Option<&SarifRule>, component: &Component) -> String {
    let looked_up = message.id.as_ref().and_then(|id| {
        let in_rule = rule.and_then(|rule| rule.message_strings.as_ref()?.get(id));
        in_rule.or_else(|| component.global_message_strings.as_ref()?.get(id))
    });
    let described = rule.and_then(|rule| rule.short_description.as_ref());
    let mut messages = [Some(message), looked_up, described].into_iter().flatten();
    let template =
        messages.find_map(|message| message.text.as_deref().or(message.markdown.as_deref()));
    let arguments = message.arguments.as_deref().unwrap_or_default();
    let is_ours = component.name == SARIF_TOOL;
    match template {
        None => message.id.iter().chain(arguments).cloned().collect::<Vec<_>>().join(" "),
        // Most tools that use no arguments do not double their braces either.
        Some(text) if arguments.is_empty() && looked_up.is_none() && !is_ours => text.to_owned(),
        Some(template) => fill_in(template, arguments),
    }
}

fn fill_in(template: &str, arguments: &[String]) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some(brace) = rest.find(['{', '}']) {
        filled.push_str(&rest[..brace]);
        rest = &rest[brace..];
        let digits = rest[1..].bytes().take_while(u8::is_ascii_digit).count();
        let is_placeholder = rest.starts_with('{') && rest[1 + digits..].starts_with('}');
        let argument = rest[1..=digits].parse().ok().and_then(|nth: usize| arguments.get(nth));
        let (text, length) = match argument {
            Some(argument) if is_placeholder => (argument.as_str(), digits + 2),
            _ if rest.starts_with("{{") || rest.starts_with("}}") => (&rest[..1], 2),
            _ => (&rest[..1], 1),
        };
        filled.push_str(text);
        rest = &rest[length..];
    }
    filled + rest
}
