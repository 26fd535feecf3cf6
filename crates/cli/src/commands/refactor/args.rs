//! The arguments of `baba refactor`.

use baba_refactor::{MAX_FILES, Reading};

#[derive(clap::Args)]
#[command(after_help = "Each shows its diff and asks, and `baba refactor undo` takes it back.")]
pub struct Args {
    #[command(subcommand)]
    pub action: Action,
    /// Write without asking
    #[arg(short, long, global = true)]
    pub yes: bool,
    /// Show the diff, and write nothing
    #[arg(long, global = true, conflicts_with = "yes")]
    pub dry_run: bool,
    /// Refuse a change to more files than this
    #[arg(long, global = true, value_name = "N", default_value_t = MAX_FILES)]
    pub max_files: usize,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Rename a function, method or type, and every reference to it
    Rename {
        /// A name, a qualified name, FILE:LINE or FILE:name
        target: String,
        /// The new name
        name: String,
        /// Also change a place that is listed as uncertain or as a mention, or all in a file or folder
        #[arg(long, value_name = "FILE[:LINE]")]
        also: Vec<String>,
    },
    /// Sort imports with the project's own tool, in the sandbox
    Imports(Tidy),
    /// Format with the project's own formatter, in the sandbox
    Format(Tidy),
    /// Set one value in a JSON, TOML or YAML file, keeping comments and order
    Set {
        /// A JSON, TOML or YAML file
        file: String,
        /// Such as jobs.test.steps[0].run; [] adds to a list
        path: String,
        /// JSON, or else a string
        #[arg(allow_negative_numbers = true)]
        value: String,
        /// How to read VALUE [default: JSON if it is that, but a string stays a string]
        #[arg(long = "as", value_name = "TYPE")]
        reading: Option<Type>,
        /// Which of a YAML file's documents, from 1
        #[arg(long, value_name = "N")]
        document: Option<usize>,
    },
    /// Change a file of any size at a place that its text marks
    Edit {
        /// Any text file
        file: String,
        /// The edit is after this text, which stands once in the file
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        after: Option<String>,
        /// The edit is before this text
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        before: Option<String>,
        /// The text to replace [default: all between two anchors, or nothing beside one]
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        old: Option<String>,
        /// The text to put there
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        #[arg(required_unless_present = "stdin")]
        new: Option<String>,
        /// Read the new text from stdin
        #[arg(long, conflicts_with = "new")]
        stdin: bool,
    },
    /// Take back the last change that baba made here
    Undo,
}

#[derive(clap::Args)]
pub struct Tidy {
    /// Keep only the changes in these files and folders
    #[arg(value_name = "PATH")]
    pub paths: Vec<String>,
    /// Run this, from the root, in place of the detected command
    #[arg(long)]
    pub command: Option<String>,
    /// The longest that one command may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub timeout: u64,
    /// How the command is confined [default: auto]
    #[arg(long, value_parser = ["auto", "namespaces", "landlock", "seatbelt", "none"])]
    pub sandbox: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Type {
    String,
    Json,
}

impl From<Type> for Reading {
    fn from(wanted: Type) -> Self {
        match wanted {
            Type::String => Self::String,
            Type::Json => Self::Json,
        }
    }
}
