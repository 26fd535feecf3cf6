//! Puts a question to the graph, and prints the answer.

use std::fmt::Display;
use std::time::Duration;

use baba_graph::Graph;
use baba_graph::query::{
    self, Candidate, CypherOptions, ImpactOptions, QueryError, Search, SimilarOptions, Target,
    TraceOptions,
};
use baba_harness::Depth;
use baba_repo::Snapshot;
use baba_repo::git::GitError;
use serde::Serialize;

use super::open;
use super::question::{Format, Question, Trace};
use crate::failure::Failure;
use crate::target::Repository;
use crate::ui::{Ui, plain};
use crate::{Global, Outcome};

struct Asker<'a> {
    repository: &'a Repository,
    graph: &'a Graph<'a>,
    /// The working directory, from the root.
    here: String,
    ui: &'a Ui,
}

enum Stop {
    Query(QueryError),
    Other(Failure),
}

impl From<QueryError> for Stop {
    fn from(error: QueryError) -> Self {
        Self::Query(error)
    }
}

pub fn run(question: &Question, global: &Global, ui: &Ui) -> Result<Outcome, Failure> {
    if ui.wants_json() && matches!(question, Question::Trace(Trace { format: Format::Mermaid, .. }))
    {
        return Err(
            Failure::input("--json and --format ask for different output").hint("give one of them")
        );
    }
    let repository = open::repository(global, ui)?;
    // Freeing each file's facts would take a tenth of a wide query, just before the exit.
    let graph = std::mem::ManuallyDrop::new(open::graph(&repository, ui));
    let here = Snapshot::locate(".".into())?;
    let inside = here.strip_prefix(repository.snapshot.root()).into_iter().flatten();
    let asker = Asker {
        repository: &repository,
        graph: &graph,
        here: inside.collect::<Vec<_>>().join("/"),
        ui,
    };
    match asker.answer(question) {
        Ok(()) => Ok(Outcome::Fine),
        Err(Stop::Query(error)) => report(&error, "graph", ui),
        Err(Stop::Other(failure)) => Err(failure),
    }
}

impl Asker<'_> {
    fn answer(&self, question: &Question) -> Result<(), Stop> {
        let graph = self.graph;
        match question {
            Question::Search { words, regex, kind, file, paging } => {
                let search = Search {
                    text: &words.join(" "),
                    is_regex: *regex,
                    kinds: kind,
                    file: file.as_deref(),
                    page: paging.page(),
                };
                self.show(&query::search(graph, &search)?)
            }
            Question::Outline { file, paging } => {
                let file = query::find_file(graph, file, &self.here)?;
                self.show(&query::outline(graph, file, paging.page())?)
            }
            Question::Snippet { target, paging } => {
                self.show(&query::snippet(graph, &self.target(target)?, paging.page())?)
            }
            Question::Callers(args) => {
                self.show(&query::callers(graph, &self.target(&args.target)?, args.options()))
            }
            Question::Callees(args) => {
                self.show(&query::callees(graph, &self.target(&args.target)?, args.options()))
            }
            Question::Trace(args) => self.trace(args),
            Question::Impact { since, depth, paging } => {
                // Git compares the tree while the manifests are read.
                let (snapshot, mut changes) = (graph.snapshot(), Ok(Vec::new()));
                let profile = rayon::in_place_scope(|scope| {
                    scope.spawn(|_| changes = query::changes(snapshot, since.as_deref()));
                    self.repository.survey(Depth::Stack, self.ui).profile
                });
                let changes = changes.map_err(|error| Stop::Other(git_failure(error)))?;
                let options = ImpactOptions { depth: *depth, page: paging.page() };
                self.show(&query::impact(graph, &profile, &changes, options))
            }
            Question::Query { cypher: None, .. } => self.show(&query::schema()),
            Question::Query { cypher: Some(text), guesses, timeout, paging, .. } => {
                let time = Duration::from_secs(*timeout);
                let options = CypherOptions { guesses: *guesses, time, page: paging.page() };
                self.show(&query::cypher(graph, text, options)?)
            }
            Question::Map { tokens } => {
                let map = query::map(graph, *tokens as usize);
                if map.shown == 0 {
                    self.ui.warn(if map.total == 0 {
                        "there are no definitions"
                    } else {
                        "no definition fits in so few tokens"
                    });
                }
                self.show(&map)
            }
            Question::Similar { target, threshold, all, paging } => {
                let options =
                    SimilarOptions { threshold: *threshold, all: *all, page: paging.page() };
                match target {
                    Some(target) => {
                        self.show(&query::similar_to(graph, &self.target(target)?, options)?)
                    }
                    None => self.show(&query::similar(graph, options)),
                }
            }
        }
    }

    fn trace(&self, args: &Trace) -> Result<(), Stop> {
        let (target, end) = (self.target(&args.target)?, args.end.as_ref().or(args.to.as_ref()));
        let options = TraceOptions {
            direction: args.direction,
            depth: args.depth.unwrap_or(if end.is_some() { u16::MAX } else { 3 }).into(),
            guesses: args.guesses,
            page: args.paging.page(),
        };
        let trace = match end {
            Some(end) => query::path_between(self.graph, &target, &self.target(end)?, options),
            None => query::trace(self.graph, &target, options),
        };
        match args.format {
            Format::Text => self.show(&trace),
            Format::Mermaid => self.show(&trace.mermaid()),
        }
    }

    fn target(&self, text: &str) -> Result<Target, QueryError> {
        Target::find(self.graph, text, &self.here)
    }

    fn show(&self, answer: &(impl Serialize + Display)) -> Result<(), Stop> {
        let ui = self.ui;
        let written = if ui.wants_json() { ui.json(answer) } else { ui.print(&plain(answer)) };
        written.map_err(|error| Stop::Other(error.into()))
    }
}

fn git_failure(error: GitError) -> Failure {
    match error {
        GitError::UnknownRevision(_) => error.into(),
        _ => Failure::from(error).hint("impact needs git, and a git repository"),
    }
}

/// As any failure, with the candidates as data.
pub fn report(error: &QueryError, command: &str, ui: &Ui) -> Result<Outcome, Failure> {
    #[derive(Serialize)]
    struct Report<'a> {
        status: &'a str,
        command: &'a str,
        message: &'a str,
        hint: &'a str,
        candidates: &'a [Candidate],
    }
    let hint = match error {
        QueryError::Ambiguous { .. } => "name one by its place as listed, or qualify the name",
        QueryError::NoSymbol { .. } => "`baba graph search WORD` finds names by their parts",
        QueryError::NoDefinitionAt { .. } => "`baba graph outline FILE` lists its definitions",
        QueryError::NoFile { .. } => {
            "ignored and excluded files, and languages that the graph lacks, are not indexed"
        }
        QueryError::Unreadable { .. } => "read the file itself",
        QueryError::BadPattern { .. } => "put a `\\` before a character that is meant as written",
        QueryError::EmptySearch => "give a word, --kind or --file",
        QueryError::Cypher(_) => "`baba graph query --schema` lists what a query can name",
        QueryError::NotAFunction(_) => "name a function or a method",
    };
    let message = &error.to_string();
    ui.error(message, Some(hint));
    if ui.wants_json() {
        let candidates = error.candidates();
        ui.json(&Report { status: "error", command, message, hint, candidates })?;
    }
    Ok(Outcome::Incomplete)
}
