use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::resolve::choose;
use super::{Side, by_id};

/// Each task's one field; 0 stands for a task that is not there.
fn board(fields: &[u8]) -> String {
    let present = fields.iter().enumerate().filter(|(_, field)| **field > 0);
    let tasks: Vec<_> = present.map(|(id, field)| json!({ "id": id, "field": field })).collect();
    format!("{:#}\n", json!({ "tasks": tasks }))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_change_of_one_side_is_kept_and_of_both_is_a_conflict(sides in prop::array::uniform3(prop::array::uniform4(0..3_u8))) {
        let [base, ours, theirs] = sides;
        let (merged, conflicts) = by_id(&board(&base), &board(&ours), &board(&theirs)).unwrap();
        let clashes = (0..4).filter(|n| ours[*n] != base[*n] && theirs[*n] != base[*n] && ours[*n] != theirs[*n]).count();
        prop_assert_eq!((conflicts.len(), merged.contains("<<<<<<<")), (clashes, clashes > 0));
        for (side, favoured, other) in [(Side::Ours, ours, theirs), (Side::Theirs, theirs, ours)] {
            let mut resolved: Value = serde_json::from_str(&choose(&merged, side).unwrap_or(merged.clone())).unwrap();
            resolved["tasks"].as_array_mut().unwrap().sort_by_key(|task| task["id"].as_u64());
            let expected = [0, 1, 2, 3].map(|n| if favoured[n] == base[n] { other[n] } else { favoured[n] });
            prop_assert_eq!(format!("{resolved:#}\n"), board(&expected));
        }
    }
}
