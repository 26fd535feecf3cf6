(function_declaration
  name: [
    (identifier) @name
    (dot_index_expression table: (_) @owner field: (_) @name)
    (method_index_expression table: (_) @owner method: (_) @name)]
  body: (_)? @body) @function
(function_declaration "local" @private) @function
(variable_declaration "local" @private (assignment_statement) @function)
(assignment_statement
  (variable_list . name: [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)])
  (expression_list . value: (function_definition body: (_)? @body))) @function
(field name: (identifier) @name value: (function_definition body: (_)? @body)) @method
((function_call name: (identifier) @test arguments: (_ . (string) @name . (function_definition) @body)) @function
  (#any-of? @test "it" "test"))

(function_call name: [
  (identifier) @call
  (dot_index_expression table: (_) @receiver field: (_) @call)
  (method_index_expression table: (_) @receiver method: (_) @call)])

((function_call name: (identifier) @_verb arguments: (_ (string content: (_) @import))) (#eq? @_verb "require"))
((assignment_statement
  (variable_list . name: (identifier) @detail)
  (expression_list . value: (function_call name: (identifier) @_verb arguments: (_ (string content: (_) @import)))))
  (#eq? @_verb "require"))

(parameters name: (identifier) @variable)
(variable_declaration
  (assignment_statement
    (variable_list . name: (identifier) @variable)
    (expression_list . value: [(identifier) (dot_index_expression) (function_call)])))
