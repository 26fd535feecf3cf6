(abstract_class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(type_alias_declaration name: (_) @name) @type
(internal_module name: (_) @name body: (_) @body) @module
(function_signature name: (_) @name) @function @signature
(method_signature name: (_) @name) @method @signature
(abstract_method_signature name: (_) @name) @method @signature
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @value) @method

(call_expression function: (non_null_expression [(identifier) @call (member_expression property: (_) @call)]))
; The grammar reads `await f<T>()` as a call of `await f`.
(call_expression function: (await_expression [(identifier) @call (member_expression property: (_) @call)]))
