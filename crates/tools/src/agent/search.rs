//! `ripgrep`, from ripgrep's own libraries.

use baba_sandbox::Access;
use camino::Utf8Path;
use grep_matcher::LineTerminator;
use grep_regex::RegexMatcherBuilder;
use grep_searcher::{BinaryDetection, SearcherBuilder, sinks};
use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::read::{MAX_FILE_BYTES, decode};
use crate::arguments::Leniency;
use crate::reply::{Ends, shorten};
use crate::tool::Call;
use crate::{Served, ToolError};

const MAX_LINE_BYTES: usize = 300;

#[derive(Deserialize, JsonSchema)]
pub struct Ripgrep {
    pub pattern: String,
    pub path: Option<String>,
    pub glob: Option<String>,
}

impl Call for Ripgrep {
    const NAME: &str = "ripgrep";
    const DESCRIPTION: &str = "Search files for a regex. Ignored files are left out.";
    const LENIENCY: Leniency =
        Leniency { aliases: &[("query", "pattern"), ("include", "glob")], harmless: &[] };

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let bench = served.bench()?;
        let matcher = RegexMatcherBuilder::new().multi_line(true).crlf(true).build(&self.pattern);
        let matcher = matcher.map_err(|error| {
            ToolError::with_remedy(error, "Put a `\\` before a character that is meant as written.")
        })?;
        let path = self.path.as_deref().filter(|path| !path.is_empty()).unwrap_or(".");
        let start = bench.resolve(path, Access::Read)?;
        if !start.exists() {
            return Err(ToolError::new(format!("There is no file or folder {path}.")));
        }
        let mut globs = OverrideBuilder::new(bench.root());
        let added = self
            .glob
            .iter()
            .filter(|glob| !glob.is_empty())
            .try_for_each(|g| globs.add(g).map(drop));
        let globs = added
            .and_then(|()| globs.build())
            .map_err(|error| ToolError::new(error.to_string()))?;

        let mut searcher = SearcherBuilder::new()
            .binary_detection(BinaryDetection::quit(0))
            .line_terminator(LineTerminator::crlf())
            .heap_limit(Some(MAX_FILE_BYTES as usize))
            .build();
        let mut walk = WalkBuilder::new(&start);
        walk.hidden(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| entry.file_name() != ".git");
        let (mut ends, mut unread) = (Ends::default(), 0);
        for entry in walk.build().flatten().take_while(|_| !bench.is_cancelled()) {
            let is_wanted = entry.file_type().is_some_and(|kind| kind.is_file())
                && (entry.depth() == 0 || !globs.matched(entry.path(), false).is_ignore());
            let Some(file) = Utf8Path::from_path(entry.path()).filter(|_| is_wanted) else {
                continue;
            };
            let name = bench.shown(file);
            let mut may_show = None;
            let found = sinks::Bytes(|number, line| {
                let is_open = || {
                    bench.resolve(file.as_str(), Access::Read).is_ok()
                        && (entry.depth() == 0
                            || bench.judge(&baba_guard::Call::Read(file.to_string())).is_none())
                };
                if !*may_show.get_or_insert_with(is_open) {
                    return Ok(false);
                }
                let line = decode(&line[..line.len().min(4000)]);
                ends.push(format!("{name}:{number}:{}", shorten(line.trim_end(), MAX_LINE_BYTES)));
                Ok(true)
            });
            let searched = match (!self.pattern.is_ascii()).then(|| recoded(file)).flatten() {
                Some(text) => searcher.search_slice(&matcher, text.as_bytes(), found),
                None => searcher.search_path(&matcher, file, found),
            };
            unread += usize::from(searched.is_err());
        }
        let mut text = ends
            .finish(|_, count| format!("[{count} matches cut here: narrow pattern, path or glob]"));
        if text.is_empty() {
            text += "No match.";
        }
        if unread > 0 {
            text += &format!(
                "\n[files not searched, being unreadable or having a line over 8 MB: {unread}]"
            );
        }
        Ok(text)
    }
}

/// The text of a file that has lines in Windows' code page. The searcher itself decodes the others.
fn recoded(file: &Utf8Path) -> Option<String> {
    let bytes = baba_repo::read_limited(file, MAX_FILE_BYTES).ok()?;
    (!bytes.contains(&0) && std::str::from_utf8(&bytes).is_err())
        .then(|| bytes.split_inclusive(|byte| *byte == b'\n').map(decode).collect())
}
