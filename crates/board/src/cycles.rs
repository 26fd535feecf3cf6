//! Circles of dependencies, found without recursion, since a chain may be as long as the board.

use std::collections::HashSet;

use crate::{Table, Task};

const MAX_SHOWN: usize = 8;

/// One circle for each dependency that closes one, among the tasks reached from `starts`.
pub(crate) fn find<'t>(
    tasks: &'t Table<Task>,
    starts: impl Iterator<Item = &'t Task>,
) -> Vec<String> {
    let (mut seen, mut on_path, mut cycles) = (HashSet::new(), HashSet::new(), Vec::new());
    for start in starts {
        let mut path =
            Vec::from_iter(seen.insert(&start.id).then(|| (start, start.depends_on.iter())));
        on_path.extend(path.first().map(|_| &start.id));
        while let Some((task, rest)) = path.last_mut() {
            match rest.next() {
                Some(id) if on_path.contains(id) => {
                    let back = path.iter().rev().map(|(task, _)| task.id.as_str()).take(MAX_SHOWN);
                    let mut ids: Vec<_> = back.take_while(|other| other != id).collect();
                    ids.extend(
                        (ids.len() == MAX_SHOWN).then_some("…").into_iter().chain([id.as_str()]),
                    );
                    ids.reverse();
                    cycles.push(format!("{} → {id}", ids.join(" → ")));
                }
                Some(id) => {
                    if let Some(next) = tasks.get(id).filter(|next| seen.insert(&next.id)) {
                        on_path.insert(&next.id);
                        path.push((next, next.depends_on.iter()));
                    }
                }
                None => {
                    on_path.remove(&task.id);
                    path.pop();
                }
            }
        }
    }
    cycles
}
