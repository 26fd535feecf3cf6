(class_declaration name: (_) @name body: (_)? @body) @class
(mixin_declaration name: (_) @name body: (_)? @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(extension_declaration class: (_) @owner) @block
(function_declaration signature: (_ name: (_) @name) body: (_) @body) @function
(method_declaration signature: (_ (_ name: (identifier) @name .  (formal_parameter_list))) body: (_) @body) @function
(method_declaration signature: (_ [(function_signature name: (_) @name) (getter_signature name: (_) @name)]) body: (_) @body) @function
(declaration (_ name: (identifier) @name . (formal_parameter_list))) @function
((call_expression function: (identifier) @test arguments: (_ . (string_literal) @name . (function_expression) @body)) @function
  (#any-of? @test "test" "testWidgets"))

(superclass type: (_) @base)
(mixins (type) @base)
(interfaces (type) @base)

(call_expression function: [
  (identifier) @call
  (member_expression object: _ @receiver property: (_) @call)
  (null_aware_member_expression object: (_) @receiver property: (_) @call)])

(import_specification uri: (_) @import)

(formal_parameter (type) @detail name: (_) @variable)
(initialized_variable_declaration (type) @detail name: (_) @variable)
(initialized_variable_declaration name: (_) @variable value: (call_expression function: (identifier) @detail))
(declaration (type) @detail (_ (_ . (identifier) @variable)))
