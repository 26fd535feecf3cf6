//! The arguments of the graph's queries.

use baba_graph::query::{CallOptions, Direction, Page, SearchKind};

const TARGET: &str = "A name, a qualified name, FILE:LINE or FILE:name";

#[derive(clap::Subcommand)]
pub enum Question {
    /// Find definitions and routes by the words of their names
    Search {
        /// Words or their beginnings, in any case and order
        #[arg(value_name = "WORD")]
        words: Vec<String>,
        /// Match names against a regular expression
        #[arg(long)]
        regex: bool,
        /// Only these: module, class, interface, enum, type, function, method, macro, test, route
        #[arg(long, value_delimiter = ',', value_parser = kind)]
        kind: Vec<SearchKind>,
        /// Only in files that match, or in this folder
        #[arg(long, value_name = "GLOB")]
        file: Option<String>,
        #[command(flatten)]
        paging: Paging<20>,
    },
    /// List a file's definitions, with signatures and lines
    Outline {
        /// A source file
        file: String,
        #[command(flatten)]
        paging: Paging<200>,
    },
    /// Print a definition's source
    Snippet {
        #[arg(help = TARGET)]
        target: String,
        #[command(flatten)]
        paging: Paging<200>,
    },
    /// List the calls of a function, method or class
    Callers(Calls),
    /// List the calls that a definition makes
    Callees(Calls),
    /// Follow calls from a definition, or find the shortest chain to another
    Trace(Trace),
    /// Show what a change touches, what depends on it, and the tests to run
    Impact {
        /// Compare with the fork from REF [default: uncommitted changes]
        #[arg(long, value_name = "REF")]
        since: Option<String>,
        /// List dependents only so far away
        #[arg(long, value_name = "N")]
        depth: Option<usize>,
        #[command(flatten)]
        paging: Paging<20>,
    },
    /// Show the most central definitions, within a budget
    Map {
        /// The most that the text may take
        #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
        tokens: u32,
    },
    /// Find functions that duplicate one another, or one given function
    Similar {
        #[arg(help = TARGET)]
        target: Option<String>,
        /// How alike they must be
        #[arg(long, value_name = "0.3..1", default_value_t = 0.8, value_parser = threshold)]
        threshold: f64,
        /// Also short functions, overrides, tests, examples and generated code
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        paging: Paging<20>,
    },
    /// Run a read-only Cypher query
    Query {
        /// Such as "MATCH (f)-[:CALLS]->(g {name: 'save'}) RETURN f"
        #[arg(required_unless_present = "schema")]
        cypher: Option<String>,
        /// List the labels, edges, properties and functions
        #[arg(long, conflicts_with = "cypher")]
        schema: bool,
        /// Also match the edges that only a name ties together
        #[arg(long)]
        guesses: bool,
        /// Give up after so long
        #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..))]
        timeout: u64,
        #[command(flatten)]
        paging: Paging<100>,
    },
}

#[derive(clap::Args)]
pub struct Paging<const LIMIT: usize> {
    #[arg(long, value_name = "N", help = format!("Show at most N; 0 shows all [default: {LIMIT}]"))]
    limit: Option<usize>,
    /// Skip the first N
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
}

impl<const LIMIT: usize> Paging<LIMIT> {
    pub fn page(&self) -> Page {
        Page { limit: self.limit.unwrap_or(LIMIT), offset: self.offset }
    }
}

#[derive(clap::Args)]
pub struct Calls {
    #[arg(help = TARGET)]
    pub target: String,
    /// Also list the calls that only a name ties together
    #[arg(long)]
    guesses: bool,
    #[command(flatten)]
    paging: Paging<50>,
}

impl Calls {
    pub fn options(&self) -> CallOptions {
        CallOptions { guesses: self.guesses, page: self.paging.page() }
    }
}

#[derive(clap::Args)]
pub struct Trace {
    #[arg(help = TARGET)]
    pub target: String,
    /// Where the chain of calls ends
    #[arg(conflicts_with_all = ["to", "direction"])]
    pub end: Option<String>,
    /// The same as END
    #[arg(long, value_name = "END", conflicts_with = "direction")]
    pub to: Option<String>,
    /// How many calls away to look [default: 3; with END, any number]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub depth: Option<u16>,
    /// inbound, outbound or both
    #[arg(long, default_value = "both", value_parser = direction)]
    pub direction: Direction,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also follow the calls that only a name ties together
    #[arg(long)]
    pub guesses: bool,
    #[command(flatten)]
    pub paging: Paging<60>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Mermaid,
}

fn kind(name: &str) -> Result<SearchKind, String> {
    SearchKind::all().find(|kind| kind.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let names: Vec<_> = SearchKind::all().map(SearchKind::name).collect();
        format!("the kinds are {}", names.join(", "))
    })
}

fn threshold(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.3..=1.0).contains(share))
        .ok_or("give a number from 0.3 to 1")
}

fn direction(name: &str) -> Result<Direction, &'static str> {
    match name {
        "inbound" => Ok(Direction::Inbound),
        "outbound" => Ok(Direction::Outbound),
        "both" => Ok(Direction::Both),
        _ => Err("the directions are inbound, outbound and both"),
    }
}
