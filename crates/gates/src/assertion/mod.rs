use crate::{Subject, Violation};

pub(crate) fn check(_: &Subject<'_>, _: &mut Vec<Violation>) {}
