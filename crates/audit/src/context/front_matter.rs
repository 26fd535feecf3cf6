//! Front matter as clients read it: YAML if it is, and otherwise line by line.

use serde_json::{Map, Value};

const MAX_ALIAS_EVENTS: usize = 256;

#[derive(Default)]
pub(super) struct FrontMatter {
    fields: Map<String, Value>,
    pub is_yaml: bool,
    /// Where the body starts.
    pub end: usize,
}

impl FrontMatter {
    pub fn parse(text: &str) -> Self {
        match crate::front_matter::FrontMatter::of(text) {
            block if block.body == 0 => Self::default(),
            block => Self { end: block.body, ..Self::of_block(block.source) },
        }
    }

    pub fn of_block(block: &str) -> Self {
        // Aliases could otherwise make a few lines cost as much as a million.
        let options = serde_saphyr::options! {
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIAS_EVENTS },
        };
        if let Ok(Value::Object(fields)) = serde_saphyr::from_str_with_options(block, options) {
            return Self { fields, is_yaml: true, end: 0 };
        }
        // `globs: *.ts` and `description: Use when: …` are common, and most clients forgive them.
        let field = |line: &str| {
            let (key, value) = line.split_once(':')?;
            Some((key.to_owned(), Value::from(value.trim().trim_matches(['"', '\'']))))
        };
        Self { fields: block.lines().filter_map(field).collect(), is_yaml: false, end: 0 }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key)
    }

    /// `None` if it is missing or blank.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// Whether `key` has a value other than `false`.
    pub fn is_set(&self, key: &str) -> bool {
        match self.get(key) {
            Some(Value::Bool(is_set)) => *is_set,
            Some(Value::String(text)) => !matches!(text.trim(), "" | "false"),
            Some(Value::Array(items)) => !items.is_empty(),
            _ => false,
        }
    }

    /// A list, or a text with commas between the globs.
    pub fn globs(&self, key: &str) -> Vec<&str> {
        let globs: Vec<_> = match self.get(key) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(text)) => {
                let mut braces = 0usize;
                let separates = |c| {
                    braces = (braces + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
                    c == ',' && braces == 0
                };
                text.split(separates).collect()
            }
            _ => Vec::new(),
        };
        globs.into_iter().map(str::trim).filter(|glob| !glob.is_empty()).collect()
    }
}

#[test]
fn aliases_that_multiply_are_not_expanded() {
    let level = |n: usize| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1);
    let block =
        |depth| format!("name: x\na0: &a0 [x]\n{}", String::from_iter((1..depth).map(level)));
    assert!(FrontMatter::of_block(&block(2)).is_yaml);
    let large = FrontMatter::of_block(&block(8));
    assert!(!large.is_yaml && large.text("name") == Some("x"));
}
