//! No text makes the Cypher parser panic or hang, and each error points into the text.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    match baba_cypher::parse(text) {
        Ok(query) => assert!(query.branches.iter().all(|stages| !stages.is_empty())),
        Err(error) => {
            assert!(text.is_char_boundary(error.at));
            assert!(error.render(text).ends_with('^'));
        }
    }
});
