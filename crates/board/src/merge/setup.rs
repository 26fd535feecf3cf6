//! Tells this clone of the merge driver. It is all in `.git`, so it holds for every branch and
//! work tree, and adds nothing to commit.

use std::fs;
use std::io::{self, Write};

use baba_repo::git;
use camino::Utf8Path;

use crate::projection::{self, HANDOFF, ROADMAP};
use crate::store::read_text;

const DRIVER: &str = "matryoshka-board";
const PATTERNS: [&str; 2] = ["**/.project/*.json", "**/.project/archive/*.jsonl"];

/// Returns whether the driver is new here. Once it is set up, this starts no program.
pub fn set_up(root: &Utf8Path, program: &Utf8Path) -> io::Result<bool> {
    let Some((top, shared)) = git::top(root).and_then(|top| Some((top, git::shared_dir(top)?)))
    else {
        return Ok(false);
    };
    let content = |file: &Utf8Path| read_text(file).ok().flatten().unwrap_or_default().content;
    let is_new = !content(&shared.join("config")).contains(&format!("[merge \"{DRIVER}\"]"));
    if is_new {
        git::configure(top, &format!("merge.{DRIVER}.driver"), &command(program))
            .map_err(io::Error::other)?;
    }

    let is_projected =
        |file: &&str| matches!(projection::block(&content(&root.join(file))), Ok(Some(_)));
    let patterns = PATTERNS.into_iter().chain([HANDOFF, ROADMAP].into_iter().filter(is_projected));
    let file = shared.join("info/attributes");
    let known = content(&file);
    let lines = patterns.map(|pattern| format!("{pattern} merge={DRIVER}\n"));
    let missing: String = lines.filter(|line| !known.contains(line.trim_end())).collect();
    if !missing.is_empty() {
        let gap = if known.is_empty() || known.ends_with('\n') { "" } else { "\n" };
        fs::create_dir_all(shared.join("info"))?;
        fs::File::options()
            .create(true)
            .append(true)
            .open(file)?
            .write_all(format!("{gap}{missing}").as_bytes())?;
    }
    Ok(is_new)
}

/// If the program is gone or fails, git merges the text itself. Otherwise it would report a
/// conflict, and show only our side.
fn command(program: &Utf8Path) -> String {
    let own = format!("'{}'", program.as_str().replace('\'', r"'\''").replace('%', "%%"));
    format!(
        "for baba in {own} baba; do command -v \"$baba\" > /dev/null || continue; \
         \"$baba\" board merge %O %A %B %P; code=$?; test $code -gt 1 || exit $code; done; \
         git merge-file -L ours -L base -L theirs %A %O %B"
    )
}
