//! Figures from the records of past runs.

mod meter;
mod outliers;
mod pattern;
mod reading;
mod repeats;
mod selection;
mod summary;

pub use self::meter::{Cost, Meter, Share};
pub use self::outliers::{Outlier, OutlierKind};
pub use self::reading::{Damage, Run};
pub use self::repeats::{Ranking, Repeat, RepeatKind, Repeats};
pub use self::selection::{Selection, moment};
pub use self::summary::{Failure, FailureKind, ModelUse, Summary, ToolUse, Total};
