//! A client's JSON object, read one field at a time: a strange field costs only that field.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

#[derive(Default)]
pub(crate) struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok().map(Self)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The first of `keys` that holds a `T`.
    pub fn get<T: DeserializeOwned>(&self, keys: &[&str]) -> Option<T> {
        keys.iter().find_map(|key| {
            let json = self.0.get(*key)?.get();
            serde_json::from_str(json)
                .or_else(|_| serde_json::from_str(&without_surrogates(json)))
                .ok()
        })
    }

    pub fn text(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.get::<String>(&[key]).filter(|text| !text.is_empty()))
    }

    /// A list of texts, or one.
    pub fn texts(&self, keys: &[&str]) -> Vec<String> {
        self.get(keys).unwrap_or_else(|| self.text(keys).into_iter().collect())
    }

    /// The objects in the list at `key`.
    pub fn objects(&self, key: &str) -> Vec<Self> {
        let items = self.0.get(key).and_then(|&list| serde_json::from_str(list.get()).ok());
        let items: Vec<&'a RawValue> = items.unwrap_or_default();
        items.into_iter().filter_map(|item| Self::parse(item.get())).collect()
    }

    /// The JSON of an object, which some clients send inside a string.
    pub fn inner(&self, keys: &[&str]) -> Option<String> {
        self.text(keys)
            .or_else(|| keys.iter().find_map(|key| Some(self.0.get(*key)?.get().to_owned())))
    }
}

/// JavaScript writes half a character pair as an escape that Rust refuses. The command still runs.
fn without_surrogates(json: &str) -> String {
    let mut mended = json.to_owned();
    for (at, _) in json.match_indices("\\u") {
        let unit = json.get(at + 2..at + 6).and_then(|hex| u16::from_str_radix(hex, 16).ok());
        if matches!(unit, Some(0xD800..=0xDFFF)) {
            mended.replace_range(at + 2..at + 6, "fffd");
        }
    }
    mended
}
