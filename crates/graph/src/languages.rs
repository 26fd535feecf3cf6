//! The languages of the graph. A new one is a row here, a query file and a fixture.

use baba_repo::path;

/// Languages whose code can call one another's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Python,
    Script,
    Go,
    Rust,
    Jvm,
    C,
    CSharp,
    Ruby,
    Php,
    Swift,
    Lua,
    Elixir,
    Dart,
    Bash,
}

pub(crate) struct Row {
    name: &'static str,
    extensions: &'static [&'static str],
    pub family: Family,
    pub grammar: fn() -> tree_sitter::Language,
    /// Joined, they are the language's query. `extract` says what the captures mean.
    pub queries: &'static [&'static str],
}

macro_rules! languages {
    ($($variant:ident: $name:literal, $extensions:expr, $family:ident, $grammar:path, [$($query:literal),+];)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Language {
            $($variant),+
        }

        impl Language {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }

        const TABLE: &[Row] = &[$(Row {
            name: $name,
            extensions: &$extensions,
            family: Family::$family,
            grammar: || $grammar.into(),
            queries: &[$(include_str!(concat!("../queries/", $query, ".scm"))),+],
        }),+];
    };
}

// A `.h` file is read as C++, whose grammar takes nearly all C too.
languages! {
    Python: "python", ["py", "pyi"], Python, tree_sitter_python::LANGUAGE, ["python"];
    JavaScript: "javascript", ["js", "jsx", "mjs", "cjs"], Script, tree_sitter_javascript::LANGUAGE, ["script", "javascript", "jsx"];
    TypeScript: "typescript", ["ts", "mts", "cts"], Script, tree_sitter_typescript::LANGUAGE_TYPESCRIPT, ["script", "typescript"];
    Tsx: "tsx", ["tsx"], Script, tree_sitter_typescript::LANGUAGE_TSX, ["script", "typescript", "jsx"];
    Go: "go", ["go"], Go, tree_sitter_go::LANGUAGE, ["go"];
    Rust: "rust", ["rs"], Rust, tree_sitter_rust::LANGUAGE, ["rust"];
    Java: "java", ["java"], Jvm, tree_sitter_java::LANGUAGE, ["java"];
    Kotlin: "kotlin", ["kt", "kts"], Jvm, tree_sitter_kotlin_ng::LANGUAGE, ["kotlin"];
    Scala: "scala", ["scala", "sc"], Jvm, tree_sitter_scala::LANGUAGE, ["scala"];
    C: "c", ["c"], C, tree_sitter_c::LANGUAGE, ["c"];
    Cpp: "cpp", ["cpp", "cc", "cxx", "hpp", "hh", "hxx", "h"], C, tree_sitter_cpp::LANGUAGE, ["c", "cpp"];
    CSharp: "csharp", ["cs"], CSharp, tree_sitter_c_sharp::LANGUAGE, ["csharp"];
    Ruby: "ruby", ["rb", "rake"], Ruby, tree_sitter_ruby::LANGUAGE, ["ruby"];
    Php: "php", ["php"], Php, tree_sitter_php::LANGUAGE_PHP, ["php"];
    Swift: "swift", ["swift"], Swift, tree_sitter_swift::LANGUAGE, ["swift"];
    Lua: "lua", ["lua"], Lua, tree_sitter_lua::LANGUAGE, ["lua"];
    Elixir: "elixir", ["ex", "exs"], Elixir, tree_sitter_elixir::LANGUAGE, ["elixir"];
    Dart: "dart", ["dart"], Dart, tree_sitter_dart::LANGUAGE, ["dart"];
    Bash: "bash", ["sh", "bash"], Bash, tree_sitter_bash::LANGUAGE, ["bash"];
}

impl Language {
    /// `None` for a file that is not indexed.
    pub fn of_file(file: &str) -> Option<Self> {
        let extension = path::extension(file);
        let fits = |known: &&str| known.eq_ignore_ascii_case(extension);
        let found = Self::ALL.iter().find(|language| language.row().extensions.iter().any(fits));
        found.copied().filter(|_| !file.ends_with(".min.js"))
    }

    /// In lower case.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub(crate) fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }
}
