(class name: [(constant) @name (scope_resolution name: (_) @name)] body: (_)? @body) @class
(module name: [(constant) @name (scope_resolution name: (_) @name)] body: (_)? @body) @module
(method name: (_) @name body: (_)? @body) @function
(singleton_method name: (_) @name body: (_)? @body) @function
((method name: (_) @test) @function (#match? @test "^test_"))
((call !receiver method: (_) @test arguments: (_ . (string) @name) block: (_) @body) @function
  (#any-of? @test "test" "it" "specify" "scenario"))

(superclass (_) @base)
((call !receiver method: (_) @_verb arguments: (_ [(constant) (scope_resolution)] @base))
  (#any-of? @_verb "include" "extend" "prepend"))

; Any name that is not a variable is a call.
(identifier) @call
(call receiver: (_) @receiver method: (identifier) @call)
((call receiver: [(constant) @call (scope_resolution scope: (_)? @receiver name: (_) @call)] method: (_) @_new) (#eq? @_new "new"))
((call receiver: [(constant) (scope_resolution)] method: (_) @skip) (#eq? @skip "new"))
(method name: (identifier) @skip)
(singleton_method name: (identifier) @skip)
(setter (identifier) @skip)

((call method: (_) @_verb arguments: (_ . (string) @import)) (#any-of? @_verb "require" "require_relative"))

(method_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(block_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(lambda_parameters (identifier) @variable)
(left_assignment_list (identifier) @variable)
(exception_variable (identifier) @variable)
(assignment left: (identifier) @variable)
(operator_assignment left: (identifier) @variable)
((assignment
  left: [(identifier) (instance_variable)] @variable
  right: (call receiver: [(constant) (scope_resolution)] @detail method: (_) @_new))
  (#eq? @_new "new"))
