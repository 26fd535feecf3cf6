(namespace_definition name: (_) @name body: (_) @body) @module
(class_specifier name: (type_identifier) @name body: (_) @body) @class
(class_specifier name: (qualified_identifier name: (type_identifier) @name) body: (_) @body) @class
(alias_declaration name: (_) @name) @type
(function_definition
  declarator: [
    (function_declarator declarator: [(field_identifier) (destructor_name) (operator_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name))]
  body: (_) @body) @function
(function_definition
  declarator: [
    (function_declarator declarator: (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @name))
    (function_declarator declarator: (qualified_identifier (qualified_identifier scope: (_) @owner name: (identifier) @name)))
    (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name)))
    (_ (function_declarator declarator: (qualified_identifier (qualified_identifier scope: (_) @owner name: (identifier) @name))))]
  body: (_) @body) @function
((function_definition !type declarator: (function_declarator declarator: (identifier) @name) body: (_) @body) @function
  (#not-match? @name "^(TYPED_)?TEST(_[FP])?$"))
; A pure virtual method is defined nowhere else.
(field_declaration declarator: [
    (function_declarator declarator: (field_identifier) @name)
    (_ (function_declarator declarator: (field_identifier) @name))]
  default_value: (number_literal)) @function
((function_definition
  declarator: (function_declarator declarator: (identifier) @test parameters: (_ . (_) @owner . (_) @name .))
  body: (_) @body) @function
  (#match? @test "^(TYPED_)?TEST(_[FP])?$"))

(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)

(call_expression function: (template_function name: (identifier) @call))
(call_expression function: (field_expression argument: (_) @receiver field: (template_method name: (_) @call)))
(call_expression function: [
  (qualified_identifier scope: (_) @receiver name: [(identifier) @call (template_function name: (_) @call)])
  (qualified_identifier (qualified_identifier scope: (_) @receiver name: (identifier) @call))
  (qualified_identifier (qualified_identifier (qualified_identifier scope: (_) @receiver name: (identifier) @call)))
  (qualified_identifier !scope name: (identifier) @call)])
(new_expression type: [(type_identifier) @call (qualified_identifier scope: (_) @receiver name: (type_identifier) @call)])

(parameter_declaration type: (_) @detail declarator: (reference_declarator (identifier) @variable))
(field_declaration type: (_) @detail declarator: [(field_identifier) @variable (pointer_declarator (field_identifier) @variable)])
((declaration type: (_) @detail declarator: [
  (identifier) @variable
  (pointer_declarator (identifier) @variable)
  (init_declarator declarator: [(identifier) @variable (_ (identifier) @variable)])])
  (#not-eq? @detail "auto"))
((init_declarator
  declarator: [(identifier) @variable (_ (identifier) @variable)]
  value: (call_expression function: (_ (template_function name: (_) @_maker arguments: (_ . (_) @detail)))))
  (#any-of? @_maker "make_unique" "make_shared"))
(declaration
  type: (placeholder_type_specifier)
  declarator: (init_declarator
    declarator: [(identifier) @variable (_ (identifier) @variable)]
    value: [(new_expression type: (_) @detail) (call_expression function: (identifier) @detail)]))
