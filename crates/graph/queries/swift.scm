(class_declaration declaration_kind: ["class" "struct" "actor"] name: (_) @name body: (_) @body) @class
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @enum
(class_declaration declaration_kind: "extension" name: (_) @owner) @block
(protocol_declaration name: (_) @name body: (_) @body) @interface
(typealias_declaration . name: (type_identifier) @name) @type
(function_declaration name: (simple_identifier) @name body: (_) @body) @function
(protocol_function_declaration name: (simple_identifier) @name) @function
(init_declaration "init" @name body: (_)? @body) @function
((function_declaration name: (simple_identifier) @test) @function (#match? @test "^test"))
((function_declaration (modifiers (attribute (user_type) @test))) @function (#eq? @test "Test"))

(inheritance_specifier inherits_from: (_) @base)

; A subscript is a call to this grammar.
((call_expression . (simple_identifier) @call (call_suffix) @_rest) (#match? @_rest "^[^\\[]"))
((call_expression
  . (navigation_expression . (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @call))
  (call_suffix) @_rest)
  (#match? @_rest "^[^\\[]"))
(constructor_expression constructed_type: (user_type . (type_identifier) @call))

(parameter name: (simple_identifier) @variable . [(user_type) (optional_type) (function_type)]? @detail)
(property_declaration name: (pattern (simple_identifier) @variable) (type_annotation (_) @detail))
(property_declaration name: (pattern (simple_identifier) @variable) . value: (call_expression . (simple_identifier) @detail))
