(function_item name: (identifier) @name body: (_) @body) @function
(function_signature_item name: (identifier) @name) @function
(struct_item name: (_) @name body: (_)? @body) @class
(union_item name: (_) @name body: (_) @body) @class
(enum_item name: (_) @name body: (_) @body) @enum
(trait_item name: (_) @name body: (_) @body) @interface
(type_item name: (_) @name) @type
(mod_item name: (_) @name body: (_) @body) @module
(macro_definition name: (_) @name . (macro_rule)? @body) @macro
(impl_item type: (_) @owner) @block
(attribute_item) @prefix

(call_expression
  function: [
    (identifier) @call
    (scoped_identifier name: (identifier) @call)
    (field_expression field: (field_identifier) @call)
    (generic_function
      function: [
        (identifier) @call
        (scoped_identifier name: (identifier) @call)
        (field_expression field: (field_identifier) @call)
      ])
  ])
(macro_invocation macro: [(identifier) @call (scoped_identifier name: (identifier) @call)])
(macro_invocation (token_tree) @embedded)
