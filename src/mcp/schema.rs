//! JSON schemas with nothing in them that an agent does not need, since it pays for every byte.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

pub type Schema = Map<String, Value>;

pub fn input<T: JsonSchema>() -> Schema {
    generate::<T>(&[])
}

/// An answer leaves out what does not apply, and its values need no list.
pub fn output<T: JsonSchema>() -> Schema {
    generate::<T>(&["required", "enum"])
}

fn generate<T: JsonSchema>(also_dropped: &[&str]) -> Schema {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(schema.ensure_object());
    trim(&mut schema, also_dropped);
    schema
}

fn trim(schema: &mut Schema, also_dropped: &[&str]) {
    let unwanted = ["title", "format", "minimum", "default", "additionalProperties"];
    schema.retain(|key, _| !unwanted.iter().chain(also_dropped).any(|word| word == key));
    // An optional field is left out, not null. Some clients take only one type for a field.
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types[0].clone();
        schema.insert("type".to_owned(), only);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        trim(items, also_dropped);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for field in properties.values_mut().filter_map(Value::as_object_mut) {
            trim(field, also_dropped);
        }
    }
}
