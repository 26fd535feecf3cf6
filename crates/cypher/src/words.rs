//! The graph's labels, edges and properties, and the functions.

macro_rules! words {
    ($(#[$doc:meta])* $type:ident: $($variant:ident $name:literal),+) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $type {
            $($variant),+
        }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const NAMES: &[&str] = &[$($name),+];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// In any letter case.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|word| word.name().eq_ignore_ascii_case(name))
            }
        }
    };
}

words! {
    Label: File "File", Module "Module", Class "Class", Interface "Interface", Enum "Enum",
    Type "Type", Function "Function", Method "Method", Macro "Macro", Test "Test", Route "Route"
}

words! {
    EdgeType: Calls "CALLS", Defines "DEFINES", DefinesMethod "DEFINES_METHOD", Imports "IMPORTS",
    Inherits "INHERITS", Implements "IMPLEMENTS", Handles "HANDLES", Tests "TESTS"
}

words! {
    /// Of nodes and edges. One that has no such property gives null.
    Property: Name "name", QualifiedName "qualified_name", Kind "kind", File "file",
    FilePath "file_path", Line "line", StartLine "start_line", EndLine "end_line", Lines "lines",
    Language "language", IsTest "is_test", InTests "in_tests", Method "method", Path "path",
    Confidence "confidence"
}

words! {
    Aggregate: Count "count", Sum "sum", Avg "avg", Min "min", Max "max", Collect "collect"
}

words! {
    Function: Labels "labels", Type "type", Id "id", Keys "keys", Properties "properties",
    Size "size", Length "length", Coalesce "coalesce", Substring "substring", Replace "replace",
    Left "left", Right "right", Reverse "reverse", Trim "trim", Ltrim "ltrim", Rtrim "rtrim",
    ToLower "toLower", ToUpper "toUpper", ToString "toString", ToInteger "toInteger",
    ToFloat "toFloat", ToBoolean "toBoolean"
}

impl Function {
    pub(crate) fn arity(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Coalesce => 1..=usize::MAX,
            Self::Substring => 2..=3,
            Self::Replace => 3..=3,
            Self::Left | Self::Right => 2..=2,
            _ => 1..=1,
        }
    }
}
