//! The advice sheets in `advice/`: which lines hold for a repository, with their commands filled in.

use std::collections::BTreeSet;

use baba_profile::{Ecosystem, Kind, Project, in_dir, language_of, quote};
use baba_repo::settings::Job;
use baba_repo::{Role, path};
use serde::Deserialize;

use super::{Topic, examples};
use crate::Facts;
use crate::markdown::code;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sheet {
    pub title: String,
    pub description: String,
    pub read_before: String,
    advice: Vec<Advice>,
}

/// Conditions name libraries, languages and package managers.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Advice {
    /// All of these, in one project. Commands are that project's.
    when: Vec<String>,
    /// The first major version of the first library in `when` for which the lines hold.
    since: u32,
    when_any: Vec<String>,
    unless: Vec<String>,
    /// A file with one of these names; `{file}` is the outermost.
    needs_file: Vec<String>,
    /// The project of `when`, or with no `when` the repository, serves routes.
    needs_routes: bool,
    /// What a test file must contain to stand as `{test_file}`.
    example_holds: String,
    /// Most important first. A code span of the form `{how:words}` is a command: see `command`.
    lines: Vec<String>,
}

pub(super) struct Line {
    pub text: String,
    /// Its place among its library's lines.
    pub rank: usize,
}

/// Whether this is a Go service on the standard library alone, which no manifest shows.
pub(super) fn serves_plain_http(facts: Facts<'_>) -> bool {
    let routes = facts.map.routes.iter().filter(|route| route.framework == "net/http").count();
    // A debug endpoint does not make a large program a web service.
    routes > 0
        && routes * 25
            >= facts
                .snapshot
                .files()
                .filter(|f| f.role == Role::Source && f.path.ends_with(".go"))
                .count()
}

fn serves(facts: Facts<'_>, project: &Project) -> bool {
    let is_own = |file: &str| {
        path::strip(file, &project.dir).is_some()
            && language_of(file).and_then(Ecosystem::of_language) == Some(project.ecosystem)
    };
    project.has_kind(Kind::Server)
        || project.has_kind(Kind::Monolith)
        || facts.map.routes.iter().any(|route| is_own(&route.file))
}

fn uses(project: &Project, word: &str) -> bool {
    project.has(word) || project.language == word || project.package_manager == word
}

impl Sheet {
    pub fn of(topic: Topic) -> Self {
        let source = match topic {
            Topic::Backend => include_str!("../../advice/backend.toml"),
            Topic::Database => include_str!("../../advice/database.toml"),
            Topic::Frontend => include_str!("../../advice/frontend.toml"),
            Topic::Security => include_str!("../../advice/security.toml"),
            Topic::Testing => include_str!("../../advice/testing.toml"),
        };
        toml_edit::de::from_str(source).expect("a test parses every built-in sheet")
    }

    pub fn lines(&self, facts: Facts<'_>, earlier: &str) -> Vec<Line> {
        let projects = &facts.profile.projects;
        let anywhere = |word: &String| {
            projects.iter().any(|project| uses(project, word) && !project.is_tooling)
        };
        let mut lines = Vec::new();
        for advice in &self.advice {
            let holds_in = |project: &&Project| {
                advice.when.iter().all(|word| match word.as_str() {
                    "net/http" => project.language == "go" && serves_plain_http(facts),
                    word => {
                        uses(project, word)
                            && project.majors.get(word).is_none_or(|major| *major >= advice.since)
                    }
                }) && (!advice.needs_routes || advice.when.is_empty() || serves(facts, project))
            };
            let project = projects.iter().find(holds_in);
            let is_ruled_out = project.is_none() && !advice.when.is_empty()
                || !advice.when_any.is_empty() && !advice.when_any.iter().any(anywhere)
                || advice.unless.iter().any(anywhere)
                || advice.needs_routes && !projects.iter().any(|project| serves(facts, project));
            if !is_ruled_out {
                lines.extend(advice.render(facts, project, earlier).unwrap_or_default());
            }
        }
        let mut seen = BTreeSet::new();
        lines.retain(|line: &Line| seen.insert(line.text.clone()));
        lines
    }
}

impl Advice {
    fn render(
        &self,
        facts: Facts<'_>,
        project: Option<&Project>,
        earlier: &str,
    ) -> Option<Vec<Line>> {
        let dir = project.map_or("", |project| &project.dir);
        let mut file = "";
        if !self.needs_file.is_empty() {
            let own = facts
                .snapshot
                .under(dir)
                .filter(|file| matches!(file.role, Role::Source | Role::Test));
            let named = own.filter(|file| self.needs_file.iter().any(|name| name == file.name()));
            file = &named.min_by_key(|file| file.path.matches('/').count())?.path;
        }
        let mut example = None;
        if let Some(project) = project.filter(|_| !self.example_holds.is_empty()) {
            example = examples::test_file(facts.snapshot, project, &self.example_holds, earlier);
            // A tooling package's runner with no tests of its own is not worth a line.
            if example.is_none() && project.is_tooling {
                return None;
            }
        }

        let fill = |line: &str| -> Option<String> {
            let parts = line.split('`').enumerate().map(|(index, part)| {
                let template = part
                    .strip_prefix('{')
                    .and_then(|p| p.strip_suffix('}'))
                    .and_then(|p| p.split_once(':'));
                Some(match template {
                    _ if index % 2 == 0 => part.replace("{file}", &code(file)),
                    Some((how, words)) => crate::markdown::command(&command(
                        project?,
                        how,
                        words,
                        example.as_deref(),
                        file,
                    )?)?,
                    None => format!("`{part}`"),
                })
            });
            let text: String = parts.collect::<Option<_>>()?;
            // Where the command names no file, the line still points to a test to copy.
            let unnamed = example.as_deref().filter(|_| !line.contains("{test_file}"));
            Some(match unnamed {
                Some(example) => {
                    format!("{}. Example: {}", text.trim_end_matches('.'), code(example))
                }
                None => text,
            })
        };
        let lines = self
            .lines
            .iter()
            .enumerate()
            .filter_map(|(rank, line)| Some(Line { text: fill(line)?, rank }));
        Some(lines.collect())
    }
}

/// `how` is `exec` (an installed tool), `here` (as written), `manage` (Django's script, which is
/// `file`), `standard_test` (more words for the
/// runner's plain command) or `test_with` (options passed through the `test` script).
fn command(
    project: &Project,
    how: &str,
    words: &str,
    example: Option<&str>,
    file: &str,
) -> Option<String> {
    // Django names a test module from the folder of its script.
    let base = if how == "manage" { path::parent(file) } else { &project.dir };
    let local = example.map(|file| path::relative(base, file));
    let value = |make: fn(&str) -> String, placeholder: &str| {
        local
            .as_deref()
            .map_or_else(|| placeholder.to_owned(), |file| quote(&make(file)).into_owned())
    };
    let words = words
        .replace("{test_dir}", &value(|file| format!("./{}", path::parent(file)), "./..."))
        .replace(
            "{test_module}",
            &value(|file| file.trim_end_matches(".py").replace('/', "."), "<module>"),
        )
        .replace(
            "{test_stem}",
            &value(
                |file| path::name(file).split(['.', '\'']).next().unwrap_or(file).into(),
                "<Class>",
            ),
        )
        .replace("{test_file}", &value(str::to_owned, "<file>"));
    let run = match how {
        "exec" => project.exec(&words),
        "standard_test" => format!("{}{words}", project.standard.get(&Job::Test)?.run),
        "manage" => {
            project.exec(&format!("python {} {words}", quote(&path::relative(&project.dir, file))))
        }
        "test_with" => {
            let test = &project.commands.get(&Job::Test)?.run;
            format!(
                "{test}{} {words}",
                if test.starts_with("npm ") && !test.contains(" -- ") { " --" } else { "" }
            )
        }
        _ => words,
    };
    Some(in_dir(&project.dir, &run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sheet_parses_names_known_things_and_has_a_small_header() {
        let others =
            "net/http python go rust ruby php java kotlin typescript javascript maven gradle";
        for topic in Topic::ALL {
            let sheet = Sheet::of(topic);
            let header = super::super::front_matter(topic.name(), &sheet.description);
            assert!(baba_tokens::count(&header) < 40, "{header}");
            for advice in &sheet.advice {
                for word in advice.when.iter().chain(&advice.when_any).chain(&advice.unless) {
                    let is_library =
                        baba_profile::LIBRARIES.iter().any(|library| library.id == word);
                    assert!(is_library || others.split(' ').any(|other| other == word), "{word}");
                }
            }
        }
    }
}
