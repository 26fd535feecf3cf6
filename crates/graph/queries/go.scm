(function_declaration name: (identifier) @name body: (_)? @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (field_identifier) @name
  body: (_)? @body) @function
(method_elem name: (field_identifier) @name) @function
(type_spec name: (type_identifier) @name type: (struct_type (field_declaration_list) @body)) @class
(type_spec name: (type_identifier) @name type: (interface_type "{" @body)) @interface
(type_spec name: (type_identifier) @name) @type
(type_alias name: (type_identifier) @name) @type

(call_expression
  function: [
    (identifier) @call
    (selector_expression field: (field_identifier) @call)
    (index_expression operand: [(identifier) @call (selector_expression field: (_) @call)])
  ])
; With one argument, `f[T](x)` reads as a conversion.
(type_conversion_expression
  type: (generic_type type: [(type_identifier) @call (qualified_type name: (_) @call)]))
