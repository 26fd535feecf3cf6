//! An arm's patches, in the form that the benchmark's own grader takes.

use baba_agent::at;
use camino::Utf8Path;
use serde_json::json;

use super::{RESULTS, Task, results};
use crate::{Error, lines};

/// Each task's first attempt: SWE-bench Pro's array for its instances, and else SWE-bench's lines.
pub fn predictions(root: &Utf8Path, arm: &str, tasks: &[Task]) -> Result<String, Error> {
    let attempts = results(&root.join(RESULTS))?;
    let is_pro = tasks.iter().any(|task| task.pro.is_there());
    let mut records = Vec::new();
    for task in tasks {
        let mut own =
            attempts.iter().filter(|it| it.arm == arm && it.task == task.id && it.attempt == 1);
        let Some(attempt) = own.rfind(|it| it.status.is_some()) else { continue };
        let file = attempt.file(root, "patch")?;
        let patch = String::from_utf8_lossy(&std::fs::read(&file).map_err(at(&file))?).into_owned();
        records.push(match is_pro {
            true => json!({ "instance_id": task.id, "patch": patch, "prefix": arm }),
            false => {
                json!({ "instance_id": task.id, "model_name_or_path": arm, "model_patch": patch })
            }
        });
    }
    Ok(if is_pro { lines::line(&records) } else { records.iter().map(lines::line).collect() })
}
