//! The JSON Schema of the settings, and the keys that it describes. Both come from the types.

use baba_guard::RULES;
use baba_repo::Settings;
use baba_repo::settings::{AgentSettings, FastGateSettings};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// What a key's value must be.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Kind {
    Boolean,
    Integer { min: i64, max: i64 },
    Number,
    Text,
    Word(Vec<String>),
    List(Box<Kind>),
    Table,
}

#[derive(Debug, Clone)]
pub(super) struct Key {
    pub name: String,
    pub kind: Kind,
    pub default: Value,
    pub description: String,
}

fn schema_of<T: schemars::JsonSchema>() -> Value {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = generator.into_generator().into_root_schema_for::<T>().to_value();
    tidy(&mut schema);
    schema
}

pub fn schema() -> Value {
    let mut schema = schema_of::<Settings>();
    schema["title"] = "matryoshka.toml".into();
    let rules = &mut schema["properties"]["guard"]["properties"]["rules"];
    let decision = rules["additionalProperties"]["enum"].clone();
    let rule = |rule: &baba_guard::Rule| {
        let about = json!({ "description": rule.summary, "type": "string", "enum": decision, "default": rule.default });
        (rule.id.to_owned(), about)
    };
    rules["properties"] = RULES.iter().map(rule).collect::<Map<_, _>>().into();
    schema
}

/// TOML has no null, and a table's default only repeats those of its keys.
fn tidy(schema: &mut Value) {
    let Some(object) = schema.as_object_mut() else { return };
    if let Some(Value::Array(types)) = object.get("type").cloned() {
        object["type"] = types.into_iter().find(|name| name != "null").unwrap_or_default();
    }
    if let Some(Value::Array(words)) = object.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    object.retain(|key, value| match key.as_str() {
        "format" => !value.is_string(),
        "default" => !value.is_null() && !value.is_object(),
        _ => true,
    });
    object.values_mut().for_each(tidy);
}

/// In the order of the schema.
pub(super) fn keys() -> Vec<Key> {
    let mut keys = Vec::new();
    collect("", &schema(), "", &mut keys);
    collect("agent", &schema_of::<AgentSettings>(), "", &mut keys);
    collect("fast_gate", &schema_of::<FastGateSettings>(), "", &mut keys);
    keys.retain(|key| key.name != "version");
    keys
}

fn collect(name: &str, schema: &Value, inherited: &str, keys: &mut Vec<Key>) {
    let description = schema["description"].as_str().unwrap_or(inherited);
    match schema["properties"].as_object() {
        Some(inner) => inner.iter().for_each(|(key, schema)| {
            collect(format!("{name}.{key}").trim_start_matches('.'), schema, description, keys);
        }),
        None => keys.push(Key {
            name: name.to_owned(),
            kind: kind(schema),
            default: schema["default"].clone(),
            description: description.to_owned(),
        }),
    }
}

fn kind(schema: &Value) -> Kind {
    if let Ok(words) = serde_json::from_value(schema["enum"].clone()) {
        return Kind::Word(words);
    }
    match schema["type"].as_str() {
        Some("boolean") => Kind::Boolean,
        Some("integer") => Kind::Integer {
            min: schema["minimum"].as_i64().unwrap_or(0),
            max: schema["maximum"].as_i64().unwrap_or(u32::MAX.into()),
        },
        Some("number") => Kind::Number,
        Some("array") => Kind::List(Box::new(kind(&schema["items"]))),
        Some("object") => Kind::Table,
        _ => Kind::Text,
    }
}

impl Kind {
    /// A list is its items, one an argument, or one TOML array. The error says what is expected.
    pub fn read(&self, words: &[String]) -> Result<toml_edit::Value, String> {
        let toml = |word: &str| word.parse::<toml_edit::Value>().ok();
        match (self, words) {
            (Self::List(_), [only]) if let Some(array) = toml(only).filter(|v| v.is_array()) => {
                Ok(array)
            }
            (Self::List(item), words) => {
                let is_word = matches!(**item, Self::Word(_));
                let items = words.iter().flat_map(|word| word.split(move |c| is_word && c == ','));
                items.map(|word| item.read(&[word.trim().to_owned()])).collect()
            }
            (_, [word]) => self.read_one(word).ok_or_else(|| self.expected()),
            _ => Err(format!("{}, as one argument", self.expected())),
        }
    }

    fn read_one(&self, word: &str) -> Option<toml_edit::Value> {
        match self {
            Self::Boolean => word.to_ascii_lowercase().parse::<bool>().ok().map(Into::into),
            Self::Integer { min, max } => {
                word.parse().ok().filter(|n| (*min..=*max).contains(n)).map(Into::into)
            }
            Self::Number => {
                word.parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0).map(Into::into)
            }
            Self::Text => Some(word.into()),
            Self::Word(words) => {
                words.iter().find(|known| known.eq_ignore_ascii_case(word)).map(Into::into)
            }
            Self::List(_) | Self::Table => {
                word.parse().ok().filter(toml_edit::Value::is_inline_table)
            }
        }
    }

    fn expected(&self) -> String {
        match self {
            Self::Boolean => "true or false".into(),
            Self::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Self::Number => "a number, 0 or more".into(),
            Self::Text => "text".into(),
            Self::Word(words) => format!("one of {}", words.join(", ")),
            Self::List(_) | Self::Table => {
                "a TOML table, such as { rule = \"id\", path = \"file\" }".into()
            }
        }
    }
}
