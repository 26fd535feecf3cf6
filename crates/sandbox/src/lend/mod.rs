use camino::Utf8Path;
pub fn lend_dependencies(_: &Utf8Path, _: &[String], _: &mut crate::Spec) -> Vec<String> {
    Vec::new()
}
