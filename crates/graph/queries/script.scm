; What JavaScript and TypeScript have in common.
(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(class_declaration name: (_) @name body: (_) @body) @class
(method_definition name: (_) @name body: (_) @body) @method
(decorator) @prefix

; A function or class takes the name that it is bound to.
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function) (class)] @value) @function
(pair key: [(property_identifier) (string)] @name value: [(arrow_function) (function_expression)] @value) @method
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (class)] @value) @function
(export_statement "default" @name value: [(arrow_function) (function_expression) (class)] @value) @function

(call_expression
  function: (_) @runner
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)] @value)
  (#match? @runner "^(it|test)($|[.](only|skip|concurrent|serial|fails|failing|each|for|skipIf|runIf))")) @function @test

(call_expression function: [(identifier) @call (super) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
