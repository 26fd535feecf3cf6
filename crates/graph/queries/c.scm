; C++ adds to these.
(function_definition
  type: (_)
  declarator: [
    (function_declarator declarator: (identifier) @name)
    (_ (function_declarator declarator: (identifier) @name))
    (_ (pointer_declarator (function_declarator declarator: (identifier) @name)))]
  body: (_) @body) @function
((translation_unit (function_definition (storage_class_specifier) @private) @function) (#eq? @private "static"))
(struct_specifier name: (type_identifier) @name body: (_) @body) @class
(union_specifier name: (type_identifier) @name body: (_) @body) @class
(enum_specifier name: (type_identifier) @name body: (_) @body) @enum
(type_definition declarator: (type_identifier) @name) @type
(preproc_function_def name: (_) @name value: (_)? @body) @macro

(call_expression function: (identifier) @call)
(call_expression function: (field_expression argument: (_) @receiver field: (field_identifier) @call))

(preproc_include path: (string_literal) @import)

(function_declarator declarator: (parenthesized_declarator (pointer_declarator (identifier) @variable)))
(parameter_declaration type: (_) @detail declarator: [(identifier) @variable (pointer_declarator (identifier) @variable)])
