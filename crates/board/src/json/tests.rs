use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value};

use super::*;

fn trivia() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["", "", " ", "\n\t", "\r\n  ", " // a, \"b\" }\n", "/* ], é */"][..])
}

/// An object as a person might have laid it out.
fn object() -> impl Strategy<Value = String> {
    let values = [
        "1.50",
        "null",
        r#""a,\"}\\""#,
        r#""// é \ud83d""#,
        "[]",
        "[1, /* ] */ [2],]",
        r#"{ "a": {} }"#,
    ];
    let member = (trivia(), trivia(), prop::sample::select(values.to_vec()), trivia());
    (prop::collection::vec(member, 0..4), any::<bool>(), trivia()).prop_map(
        |(members, has_comma, gap)| {
            let written = members
                .iter()
                .enumerate()
                .map(|(n, (a, b, value, c))| format!("{a}\"k{n}\":{b}{value}{c}"));
            let comma = if has_comma && !members.is_empty() { "," } else { "" };
            format!("{{{}{comma}{gap}}}", written.collect::<Vec<_>>().join(","))
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_change_only_what_they_name(text in object(), edits in prop::collection::vec((0..5_usize, any::<bool>()), 0..4)) {
        let (mut sequence, style) = (Sequence::parse(&text, b'{').unwrap(), Style::of(&text));
        prop_assert_eq!(&sequence.to_string(), &text);
        let mut expected: Map<String, Value> = read(&text).unwrap();
        for (number, sets) in edits {
            let (key, value) = (format!("k{number}"), if sets { vec!["new\n"].into() } else { Value::Null });
            sequence.set(&key, &value, &style, Some(""));
            if sets { expected.insert(key, value) } else { expected.remove(&key) };
        }
        let edited = sequence.to_string();
        prop_assert!(check(&edited).is_ok_and(|flaw| flaw.is_none()), "{}", edited);
        prop_assert_eq!(read::<Map<String, Value>>(&edited).unwrap(), expected);
    }

    #[test]
    fn no_text_panics(text in r#"[\[\]{}",:/*\\u\n\td8 é1]{0,24}"#) {
        if check(&text).is_ok() {
            minify(&text);
            for sequence in [b'{', b'['].into_iter().filter_map(|bracket| Sequence::parse(&text, bracket)) {
                prop_assert_eq!(&sequence.to_string(), &text);
            }
        }
    }
}
