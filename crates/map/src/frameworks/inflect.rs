//! English singulars and plurals, as far as the names of resources need them.

const IRREGULAR: &[(&str, &str)] = &[
    ("person", "people"),
    ("child", "children"),
    ("movie", "movies"),
    ("cookie", "cookies"),
    ("news", "news"),
    ("series", "series"),
];

pub(super) fn singular(word: &str) -> String {
    if let Some((one, many)) = IRREGULAR.iter().find(|(_, many)| word.ends_with(many)) {
        return format!("{}{one}", &word[..word.len() - many.len()]);
    }
    if let Some(stem) = word.strip_suffix("ies") {
        return format!("{stem}y");
    }
    let takes_es =
        ["sses", "xes", "ches", "shes", "statuses", "aliases"].iter().any(|it| word.ends_with(it));
    let ending = if takes_es { "es" } else { "s" };
    let is_plural = !word.ends_with("ss") && !word.ends_with("status");
    word.strip_suffix(ending).filter(|_| is_plural).unwrap_or(word).to_owned()
}

pub(super) fn plural(word: &str) -> String {
    if let Some((one, many)) = IRREGULAR.iter().find(|(one, _)| word.ends_with(one)) {
        return format!("{}{many}", &word[..word.len() - one.len()]);
    }
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ss", "x", "ch", "sh", "us"].iter().any(|it| word.ends_with(it)) => {
            format!("{word}es")
        }
        _ if word.ends_with('s') => word.to_owned(),
        _ => format!("{word}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn singular_and_plural_undo_each_other() {
        for (one, many) in [
            ("box", "boxes"),
            ("reply", "replies"),
            ("key", "keys"),
            ("status", "statuses"),
            ("sales_person", "sales_people"),
        ] {
            assert_eq!((singular(many).as_str(), plural(one).as_str()), (one, many));
        }
    }
}
