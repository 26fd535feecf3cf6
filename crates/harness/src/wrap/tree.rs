//! The gates over the working tree.

use baba_repo::{Snapshot, git};
use rayon::prelude::*;

use super::{Request, Selection, Wrap};

pub(super) fn judge(snapshot: &Snapshot, request: &Request, wrap: &mut Wrap) {
    // An ignore rule does not take a committed .env out of the repository.
    let tracked = std::cell::LazyCell::new(|| git::tracked_but_ignored(snapshot.root()));
    let mut files = Vec::new();
    for file in snapshot.all_files() {
        let is_named = request.paths.contains(&file.path);
        let selection = request.select(&file.path, file.role);
        let is_wanted = || {
            is_named || !file.linked && (!file.ignored || tracked.binary_search(&file.path).is_ok())
        };
        match selection {
            Selection::Judged if is_wanted() => files.push(file.path.as_str()),
            Selection::LeftOutAsTest if is_wanted() => wrap.tests_left_out += 1,
            Selection::Other if is_named => {
                wrap.record(&file.path, Err("no gate in this run reads its kind of file".into()))
            }
            _ => {}
        }
    }
    for path in request
        .paths
        .iter()
        .filter(|path| !path.is_empty() && snapshot.get(path).is_none() && !snapshot.has_dir(path))
    {
        wrap.record(path, Err("it is empty, ignored, excluded or no regular file".into()));
    }
    for gap in snapshot.gaps().iter().filter(|gap| !gap.ignored && request.covers(&gap.path)) {
        wrap.record(
            &gap.path,
            Err(gap.finding().message.trim_start_matches("skipped: ").to_owned()),
        );
    }

    let judge = |file: &&str| {
        let text =
            snapshot.read_within(file, request.limit()).map_err(|error| error.to_string())?;
        request.judge(file, &text)
    };
    // Files differ a thousandfold in cost, so each is a task of its own.
    let outcomes: Vec<_> = files.par_iter().with_max_len(1).map(judge).collect();
    for (file, outcome) in files.into_iter().zip(outcomes) {
        wrap.record(file, outcome);
    }
}
