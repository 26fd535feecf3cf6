; `_` stands for the declarations whose names would take a second to compile.
(class_declaration declaration_kind: ["class" "struct" "actor"] name: (_) @name body: (_) @body) @class
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @enum
(class_declaration declaration_kind: "extension" name: (_) @owner) @block
(protocol_declaration name: (_) @name body: (_) @body) @interface
(typealias_declaration . name: (type_identifier) @name) @type
(_ "func" name: (simple_identifier) @name body: (_)? @body) @function
(init_declaration "init" @name body: (_)? @body) @function
((_ "func" name: (simple_identifier) @test) @function (#match? @test "^test"))
((_ (modifiers (attribute (user_type) @test)) "func") @function (#eq? @test "Test"))

(inheritance_specifier inherits_from: (_) @base)

; A subscript is a call to this grammar.
((call_expression . (simple_identifier) @call (call_suffix) @_rest) (#match? @_rest "^[^\\[]"))
((call_expression
  . (navigation_expression . (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @call))
  (call_suffix) @_rest)
  (#match? @_rest "^[^\\[]"))
(constructor_expression constructed_type: (user_type . (type_identifier) @call))

(parameter name: (simple_identifier) @variable . [(user_type) (optional_type) (function_type)]? @detail)
(_ name: (pattern (simple_identifier) @variable) (type_annotation (_) @detail))
(_ name: (pattern (simple_identifier) @variable) . value: (call_expression . (simple_identifier) @detail))
