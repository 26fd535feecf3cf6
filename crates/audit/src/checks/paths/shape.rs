//! What a piece of text looks like, before the tree is asked.

use baba_repo::path;

use crate::document::has;

const MAX_PATH_BYTES: usize = 300;

const DOCUMENTS: &str = "md|mdc|mdx|rst|adoc";
const SOURCES: &str = "py|pyi|ts|tsx|jsx|mts|cts|mjs|cjs|go|rs|rb|erb|php|java|kt|kts|scala|swift|cs|c|cc|cpp|ex|exs|\
    dart|lua|vue|svelte|astro|sh|bash|ps1|sql|prisma|proto|graphql|tf|toml|yml|yaml";
/// These also end the names of packages' files, headers and web addresses.
const AMBIGUOUS: &str =
    "js|json|jsonc|h|hpp|css|scss|html|xml|txt|ini|cfg|conf|csv|svg|png|jpg|pdf|lock|gradle";
/// Folders that start a path in a repository, and little else.
const SOURCE_DIRS: &str = "src|lib|app|apps|packages|crates|cmd|internal|pkg|docs|doc|scripts|tools|test|tests|spec|config|bin";
/// Folders that a build or a run makes, whether or not git is told.
const OUTPUT_DIRS: &str = "node_modules|dist|build|out|target|coverage|htmlcov|vendor|venv|.venv|.git|.next|.nuxt|\
    .cache|__pycache__|tmp|temp|.tmp|log|logs|_build|.matryoshka|.worktrees|site-packages";
const REF_PREFIXES: &str =
    "origin|upstream|refs|feat|feature|fix|bugfix|hotfix|chore|release|refactor";

/// The path in a code span, without its line, symbol or anchor. `None` if it is something else.
pub fn path_in(text: &str) -> Option<String> {
    let text =
        text.split(['#', ':']).next().filter(|_| !text.contains("://") && !text.contains("/:"))?;
    let is_windows = text.contains('\\') && is_file_name(text);
    let text = if is_windows { text.replace('\\', "/") } else { text.to_owned() };
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+".contains(c);
    let is_path = text.len() <= MAX_PATH_BYTES
        && text.chars().all(is_plain)
        && text.contains(char::is_alphabetic)
        && !text.starts_with(['/', '-'])
        && !text.contains("...")
        && !text.contains("//");
    is_path.then_some(text)
}

/// The file that a link leads to. `None` for an address, an anchor or a template.
pub fn link_target(address: &str) -> Option<String> {
    let target = address.split(['#', '?']).next()?;
    let target = target.strip_prefix("mdc:").unwrap_or(target);
    let is_local = !target.is_empty()
        && target.len() <= MAX_PATH_BYTES
        && !target.contains([':', '<', '{', '$', '*', '…', '\\'])
        && !target.contains("...")
        && !["//", "~", "www."].iter().any(|start| target.starts_with(start));
    let mut parts = target.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend("%".bytes().chain(part.bytes())),
        }
    }
    String::from_utf8(bytes).ok().filter(|_| is_local)
}

fn has_extension(file: &str, table: &str) -> bool {
    has(&path::extension(file).to_lowercase(), table)
}

pub fn is_document(file: &str) -> bool {
    has_extension(file, DOCUMENTS)
}

pub fn is_file_name(file: &str) -> bool {
    [DOCUMENTS, SOURCES, AMBIGUOUS].iter().any(|table| has_extension(file, table))
}

/// Whether a build, a run or one person makes it.
pub fn is_output(entry: &str) -> bool {
    let name = path::name(entry.trim_end_matches('/'));
    // Inside source, `log` and `build` are ordinary modules.
    entry.split('/').take_while(|dir| *dir != "src").any(|dir| has(dir, OUTPUT_DIRS))
        || entry.contains("generated")
        || name.starts_with(".env") && !name.ends_with("example")
        || name.contains(".local")
        || has_extension(name, "log|db|sqlite|sqlite3|pid|out")
}

/// Whether it can only be a path in the repository, though its first folder is not there.
pub fn is_unmistakable(entry: &str) -> bool {
    let first = entry.split('/').next().unwrap_or_default();

    // A dot shows a host or a list of names, and at the start, often a folder in the user's home.
    !first.contains('.')
        && !has(first, REF_PREFIXES)
        && (entry.ends_with('/')
            || is_source_dir(first) && (is_file_name(entry) || first == "src")
            || has_extension(entry, DOCUMENTS)
            || has_extension(entry, SOURCES))
}

pub fn is_source_dir(name: &str) -> bool {
    has(name, SOURCE_DIRS)
}
