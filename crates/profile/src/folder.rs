//! One folder's files, as the manifest readers see them. What cannot be read becomes a finding.

use baba_repo::{Finding, Snapshot, path, text};
use serde_json::Value;
use toml_edit::DocumentMut;

/// The parsers recurse, so deeper nesting is refused before they see it.
const MAX_NESTING: usize = 100;

pub(crate) struct Folder<'a> {
    pub snapshot: &'a Snapshot,
    pub dir: &'a str,
    /// The paths of the files directly inside.
    pub files: Vec<&'a str>,
    pub findings: Vec<Finding>,
}

impl<'a> Folder<'a> {
    pub fn new(snapshot: &'a Snapshot, dir: &'a str) -> Self {
        let files = snapshot.under(dir).map(|file| file.path.as_str());
        let files = files.filter(|file| path::parent(file).len() == dir.len()).collect();
        Self { snapshot, dir, files, findings: Vec::new() }
    }

    /// The first of `names` that exists, in any letter case if it is directly inside.
    pub fn find(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| {
            let exact = Some(path::join(self.dir, name)).filter(|file| self.snapshot.has(file));
            exact.or_else(|| self.find_by(|found| found.eq_ignore_ascii_case(name)))
        })
    }

    pub fn find_by(&self, matches: impl Fn(&str) -> bool) -> Option<String> {
        self.files.iter().find(|file| matches(path::name(file))).map(|file| (*file).to_owned())
    }

    /// The first of `names` in this folder or the nearest one above that has any.
    pub fn find_upwards(&self, names: &[&str]) -> Option<String> {
        let above = path::ancestors(self.dir).skip(1);
        let mut above = above.flat_map(|dir| names.iter().map(move |name| path::join(dir, name)));
        self.find(names).or_else(|| above.find(|file| self.snapshot.has(file)))
    }

    pub fn has_dir(&self, name: &str) -> bool {
        self.snapshot.has_dir(&path::join(self.dir, name))
    }

    /// `file` as seen from this folder.
    pub fn local(&self, file: &str) -> String {
        path::relative(self.dir, file)
    }

    pub fn text(&mut self, file: &str) -> Option<String> {
        self.snapshot.read(file).map_err(|error| self.findings.push(error.finding(file))).ok()
    }

    /// The first of `names` that exists and holds `needle`.
    pub fn find_holding(&mut self, names: &[&str], needle: &str) -> Option<String> {
        let files: Vec<_> = names.iter().filter_map(|name| self.find(&[name])).collect();
        files.into_iter().find(|file| self.text(file).is_some_and(|text| text.contains(needle)))
    }

    /// The version in a pin file such as `.nvmrc`, or under `tool` in `.tool-versions`.
    pub fn pinned_version(&mut self, names: &[&str], tool: &str) -> Option<String> {
        if let Some(file) = self.find_upwards(names) {
            return version_in(self.text(&file)?.lines().next()?);
        }
        let text = self.text(&self.find_upwards(&[".tool-versions"])?)?;
        text.lines().find_map(|line| version_in(line.strip_prefix(tool)?.strip_prefix(' ')?))
    }

    pub fn broken(&mut self, file: &str, line: Option<usize>, cause: &str) {
        let cause = cause.lines().next().unwrap_or_default();
        let remediation = "Correct it; until then, what it declares is left out.";
        let finding = Finding::warning(
            "broken-manifest",
            file,
            &format!("cannot parse: {cause}"),
            remediation,
        );
        self.findings.push(finding.at_line(line));
    }

    /// Comments and trailing commas are accepted.
    pub fn json(&mut self, file: &str) -> Option<Value> {
        let text = self.text(file)?;
        let parsed = match serde_json::from_str::<Value>(&text) {
            Err(_) if nesting(&text) <= MAX_NESTING => {
                jsonc_parser::parse_to_serde_value(&text, &Default::default())
                    .map_err(|error| (Some(error.line_display()), error.kind().to_string()))
            }
            strict => strict.map_err(|error| (Some(error.line()), error.to_string())),
        };
        let object = |value: Value| match value {
            Value::Object(_) => Ok(value),
            _ => Err((None, "it is not a JSON object".to_owned())),
        };
        parsed.and_then(object).map_err(|(line, cause)| self.broken(file, line, &cause)).ok()
    }

    pub fn toml(&mut self, file: &str) -> Option<DocumentMut> {
        let text = self.text(file)?;
        let report = |error: toml_edit::TomlError| {
            let line = error.span().map(|span| text::line_at(&text, span.start));
            self.broken(file, line, error.message());
        };
        text.parse().map_err(report).ok()
    }
}

fn nesting(json: &str) -> usize {
    let depths = json.bytes().scan(0usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// The version that a pin or a range starts at: `v20.1` gives `20.1`, `>=3.9,<4` gives `3.9+`.
pub(crate) fn version_in(text: &str) -> Option<String> {
    if text.trim_start().starts_with('<') {
        return text.split_once(',').and_then(|(_, floor)| version_in(floor));
    }
    let (before, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
    let floor = if before.contains(['>', '^']) { "+" } else { "" };
    (end < 16).then(|| format!("{}{floor}", rest[..end].trim_end_matches('.')))
}

/// The item at a dotted path of a TOML document.
pub(crate) fn toml_at<'t>(document: &'t DocumentMut, dotted: &str) -> Option<&'t toml_edit::Item> {
    dotted.split('.').try_fold(document.as_item(), |item, key| item.get(key))
}

/// The entries of a TOML table, or nothing if it is no table.
pub(crate) fn toml_entries(item: Option<&toml_edit::Item>) -> Vec<(&str, &toml_edit::Item)> {
    item.and_then(toml_edit::Item::as_table_like)
        .map(|table| table.iter().collect())
        .unwrap_or_default()
}

/// The strings of a TOML array, or nothing if it is no array.
pub(crate) fn toml_strings(item: Option<&toml_edit::Item>) -> impl Iterator<Item = &str> {
    item.and_then(toml_edit::Item::as_array)
        .into_iter()
        .flatten()
        .filter_map(|value| value.as_str())
}

/// The entries of a JSON object, or nothing if it is no object.
pub(crate) fn json_entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The texts between single or double quotes in a line of code.
pub(crate) fn quoted(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let open = rest.find(['"', '\''])?;
        let (inside, after) = rest[open + 1..].split_once(&rest[open..=open])?;
        rest = after;
        Some(inside)
    })
}
