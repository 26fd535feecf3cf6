//! From words to arguments. Globs are left as they are, for the rules that look at paths.

use crate::Shell;
use crate::judge::Judge;
use crate::mark::{self, UNKNOWN};
use crate::pattern::is_glob;
use crate::shell::{Modifier, Part, Word};

const MAX_BRACE_FIELDS: usize = 4096;
/// Unquoted braces and commas become these until the word is whole, to tell them from quoted ones.
const OPEN: char = '\u{FDD0}';
const COMMA: char = '\u{FDD1}';
const CLOSE: char = '\u{FDD2}';

#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
}

impl Fields {
    fn push(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    fn push_split(&mut self, text: &str) {
        for (index, piece) in text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(piece);
            }
        }
    }
}

impl Judge<'_> {
    pub(super) fn fields(&mut self, words: &[Word]) -> Vec<String> {
        let mut fields = Fields::default();
        for word in words {
            self.expand(word, true, &mut fields);
            fields.end();
        }
        let mut all = Vec::new();
        for field in fields.done {
            if field.contains([OPEN, COMMA, CLOSE]) {
                self.expand_braces(field, &mut all)
            } else {
                all.push(field)
            }
        }
        all
    }

    /// A word where the shell does not split: an assignment, a redirection, a heredoc.
    pub(super) fn joined(&mut self, word: &Word) -> String {
        let mut fields = Fields::default();
        self.expand(word, false, &mut fields);
        fields.end();
        fields.done.join(" ")
    }

    fn expand(&mut self, word: &Word, splits: bool, fields: &mut Fields) {
        for (index, part) in word.iter().enumerate() {
            if !self.spend(8) {
                return;
            }
            let (text, quoted) = match part {
                Part::Bare(text) => {
                    let text = if index == 0 { self.expand_tilde(text) } else { text.clone() };
                    let marked = |c| match c {
                        '{' => OPEN,
                        ',' => COMMA,
                        '}' => CLOSE,
                        c => c,
                    };
                    (if splits { text.chars().map(marked).collect() } else { text }, true)
                }
                Part::Quoted(text) => (text.clone(), true),
                Part::Variable { name, modifier, quoted } => {
                    let value = self.variable(name);
                    let text = match modifier {
                        Modifier::None => value.unwrap_or(UNKNOWN.into()),
                        Modifier::Default(default) => {
                            let default = self.joined(default);
                            value.filter(|value| !value.is_empty()).unwrap_or(default)
                        }
                        Modifier::TrimEnd(end) => match (value, self.joined(end)) {
                            (Some(value), end) if !is_glob(&end) => {
                                value.strip_suffix(&end).unwrap_or(&value).to_owned()
                            }
                            _ => UNKNOWN.into(),
                        },
                    };
                    (text, *quoted)
                }
                Part::Substitution { script, quoted } => {
                    let printed = self.in_subshell(|judge| judge.run(script, ""));
                    (printed.trim_end_matches('\n').to_owned(), *quoted)
                }
                Part::Process(script) => {
                    let printed = self.in_subshell(|judge| judge.run(script, ""));
                    let file = format!("/dev/fd/{}", 63 + self.written.len());
                    self.written.insert(file.as_str().into(), printed.into());
                    (file, true)
                }
                // Items are kept apart by NUL, which no argument can hold.
                Part::Array(items) => {
                    (self.fields(items).iter().flat_map(|item| [item, "\0"]).collect(), true)
                }
                Part::Opaque(inside) => {
                    (mark::residue(&self.joined(inside)).replace('\n', ""), true)
                }
            };
            if !self.spend(text.len()) {
                return;
            }
            for item in text.split_inclusive('\0').chain(text.is_empty().then_some("")) {
                match item.strip_suffix('\0').filter(|_| splits) {
                    Some(item) => {
                        fields.push(item);
                        fields.end();
                    }
                    None if quoted || !splits => fields.push(item),
                    None => fields.push_split(item),
                }
            }
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        if let Some(value) = self.scope.get(name) {
            return Some(value.to_owned());
        }
        let arguments = self.scope.arguments.as_deref();
        match name {
            "@" | "*" => arguments.map(|all| all.iter().flat_map(|item| [item, "\0"]).collect()),
            "HOME" | "USERPROFILE" => Some(self.home()),
            "PWD" => Some(self.scope.cwd.to_string()),
            "TMPDIR" | "TEMP" | "TMP" | "RUNNER_TEMP" => Some(self.place.temp.to_string()),
            "CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" | "CURSOR_PROJECT_DIR" => {
                Some(self.place.root.to_string())
            }
            "XDG_CONFIG_HOME" => self.place.home.as_ref()?.config.parent().map(ToString::to_string),
            "XDG_STATE_HOME" => self.place.home.as_ref()?.state.parent().map(ToString::to_string),
            "XDG_CACHE_HOME" => self.place.home.as_ref()?.cache.parent().map(ToString::to_string),
            _ => Some(
                arguments?
                    .get(name.parse::<usize>().ok()?.checked_sub(1)?)
                    .cloned()
                    .unwrap_or_default(),
            ),
        }
    }

    fn home(&self) -> String {
        self.place.home.as_ref().map_or("/home/user".into(), |home| home.dir.to_string())
    }

    pub fn expand_tilde(&self, text: &str) -> String {
        let Some(rest) = text.strip_prefix('~') else { return text.to_owned() };
        match rest.chars().next() {
            None | Some('/') => self.home() + rest,
            Some('\\') if self.shell == Shell::PowerShell || cfg!(windows) => self.home() + rest,
            Some(c) if c.is_ascii_alphabetic() => format!("/home/{rest}"),
            _ => text.to_owned(),
        }
    }

    fn expand_braces(&mut self, field: String, all: &mut Vec<String>) {
        let (mut pending, start) = (vec![field], all.len());
        while let Some(field) = pending.pop()
            && self.spend(field.len() + 16)
        {
            if all.len() - start > MAX_BRACE_FIELDS {
                return self.give_up("its braces expand to too many words");
            }
            let innermost = field
                .match_indices(CLOSE)
                .next()
                .and_then(|(close, _)| Some((field[..close].rfind(OPEN)?, close)));
            let Some((open, close)) = innermost else {
                let field = field.replace(OPEN, "{").replace(COMMA, ",").replace(CLOSE, "}");
                all.push(if field.starts_with("~/") { self.expand_tilde(&field) } else { field });
                continue;
            };
            let (before, inside, after) = (
                &field[..open],
                &field[open + OPEN.len_utf8()..close],
                &field[close + CLOSE.len_utf8()..],
            );
            let literal = format!("{{{inside}}}");
            let choices: Vec<_> = match inside.split_once("..") {
                _ if inside.contains(COMMA) => inside.split(COMMA).collect(),
                // The ends of a range stand for all of it.
                Some((first, last)) if !first.is_empty() => vec![first, last],
                _ => vec![&literal],
            };
            if self.spend(choices.len().saturating_mul(before.len() + after.len())) {
                pending.extend(choices.iter().rev().map(|choice| [before, choice, after].concat()));
            }
        }
    }
}
