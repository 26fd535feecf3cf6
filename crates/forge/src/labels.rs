//! GitHub takes labels by name, and makes those that are new. Gitea takes the ids of existing ones.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use ureq::http::Method;

use crate::client::MAX_PAGES;
use crate::{Issues, Kind, Label, Result};

const COLOUR: &str = "#ededed";

impl Issues {
    /// `present` are an issue's own, which may belong to its organisation.
    pub(crate) fn label_values(&mut self, names: &[String], present: &[Label]) -> Result<Value> {
        if self.kind() == Kind::GitHub {
            return Ok(names.into());
        }
        let id = |name: &String| match present.iter().find(|label| label.name == *name) {
            Some(label) => Ok(label.id),
            None => self.label_id(name),
        };
        names.iter().map(id).collect()
    }

    /// This list has no `Link` header, so pages are asked for until one brings nothing new.
    fn all_label_ids(&mut self, path: &str) -> Result<HashMap<String, u64>> {
        let (mut ids, mut seen) = (HashMap::new(), HashSet::new());
        for page in 1..=MAX_PAGES {
            let (path, known) = (format!("{path}?limit=50&page={page}"), seen.len());
            for label in self.client.call::<Vec<Label>>(Method::GET, &path, None)? {
                seen.insert(label.id);
                ids.insert(label.name.to_lowercase(), label.id);
            }
            if seen.len() == known {
                break;
            }
        }
        Ok(ids)
    }

    fn label_id(&mut self, name: &str) -> Result<u64> {
        let path = self.path("labels");
        if self.label_ids.is_none() {
            self.label_ids = Some(self.all_label_ids(&path)?);
        }
        let ids = self.label_ids.get_or_insert_default();
        if let Some(id) = ids.get(&name.to_lowercase()) {
            return Ok(*id);
        }
        let body = json!({ "name": name, "color": COLOUR });
        let made: Label = self.client.call(Method::POST, &path, Some(&body))?;
        ids.insert(name.to_lowercase(), made.id);
        Ok(made.id)
    }
}
