//! The `sh` steps of a Jenkinsfile.

use super::{Pipeline, Setting};
use crate::evidence::Evidence;

pub fn read(evidence: &Evidence<'_>, text: &str, setting: &Setting, pipeline: &mut Pipeline) {
    let is_code =
        |line: &&str| !["//", "/*", "* "].iter().any(|start| line.trim_start().starts_with(start));
    let code = text.lines().filter(is_code).collect::<Vec<_>>().join("\n");
    // The steps are in a shared library.
    pipeline.does_work = code.contains("@Library(");
    for (at, _) in code
        .match_indices("sh")
        .filter(|(at, _)| !code[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '.'))
    {
        let Some((options, script, rest)) = step(&code[at + 2..]) else { continue };
        let line_end = rest.lines().next().unwrap_or_default();
        let is_caught = code[..at]
            .rsplit('}')
            .next()
            .is_some_and(|block| block.contains("catchError") && block.contains("SUCCESS"));
        let is_forgiven =
            is_caught || [options, line_end].iter().any(|text| text.contains("returnStatus"));
        pipeline.add_script(evidence, script, &setting.hindered(false, is_forgiven));
    }
}

/// What stands before the script, the script, and the rest of the file.
fn step(text: &str) -> Option<(&str, &str, &str)> {
    let line = text.lines().next().filter(|line| line.starts_with([' ', '(']))?;
    let named = line.find("script:").unwrap_or(0);
    let (options, quoted) = text.split_at(named + line[named..].find(['\'', '"'])?);
    let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| quoted.starts_with(quote))?;
    let (script, rest) = quoted[quote.len()..].split_once(quote)?;
    Some((options, script, rest))
}
