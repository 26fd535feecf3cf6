//! Counts tokens in OpenAI's o200k encoding. Other vendors' counts differ a little.

mod layout;
mod pieces;

static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/slots"));
static OFFSETS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/offsets"));
static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/bytes"));

/// Merging is quadratic, so a longer unbroken run is counted in parts, each maybe a token off.
const MAX_PIECE_BYTES: usize = 256;

pub fn count(text: &str) -> usize {
    let parts = pieces::split(text).flat_map(|piece| piece.as_bytes().chunks(MAX_PIECE_BYTES));
    parts.map(count_piece).sum()
}

fn number(table: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(table.as_chunks().0[index])
}

fn rank(token: &[u8]) -> Option<u32> {
    let offset = |rank: u32| number(OFFSETS, rank as usize) as usize;
    layout::probe(token)
        .map(|slot| number(SLOTS, slot))
        .take_while(|rank| *rank != layout::EMPTY)
        .find(|rank| BYTES[offset(*rank)..offset(rank + 1)] == *token)
}

/// Byte-pair encoding: joins the neighbours with the lowest rank until none can be joined.
fn count_piece(piece: &[u8]) -> usize {
    if rank(piece).is_some() {
        return 1;
    }
    let mut bounds: Vec<usize> = (0..=piece.len()).collect();
    let joined = |bounds: &[usize], at: usize| rank(&piece[bounds[at]..*bounds.get(at + 2)?]);
    let mut ranks: Vec<_> = (0..piece.len()).map(|at| joined(&bounds, at)).collect();
    while let Some((_, at)) = ranks.iter().enumerate().filter_map(|(at, r)| Some(((*r)?, at))).min()
    {
        bounds.remove(at + 1);
        ranks.remove(at + 1);
        ranks[at] = joined(&bounds, at);
        if at > 0 {
            ranks[at - 1] = joined(&bounds, at - 1);
        }
    }
    ranks.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    #[test]
    fn agrees_with_the_reference_tokenizer() {
        let reference = tiktoken_rs::o200k_base().unwrap();
        let rng_seed = RngSeed::Fixed(1);
        let config = ProptestConfig {
            cases: 3000,
            rng_seed,
            failure_persistence: None,
            ..Default::default()
        };
        let fragment = prop_oneof![
            "[a-zA-Z]{1,9}",
            "[ \t\r\n\u{a0}]{1,4}",
            "[-#`/:.*(_']{1,4}",
            "[0-9½٣]{1,5}",
            "'(s|T|re|vE|m|LL|d|ſ)",
            "[éÇßжЖ日本ʰǅ\u{301}😀]{1,4}",
            "\\PC",
        ];
        let texts = prop::collection::vec(fragment, 0..14).prop_map(|parts| parts.concat());
        let agrees = |text: String| {
            prop_assert_eq!(super::count(&text), reference.encode_ordinary(&text).len());
            Ok(())
        };
        TestRunner::new(config).run(&texts, agrees).unwrap();
    }
}
