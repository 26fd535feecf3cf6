(function_definition name: (_) @name body: (_) @body) @function
((function_definition name: (_) @test) @function (#match? @test "^test_"))

(command name: (command_name (word) @call))

((command name: (_) @_verb . argument: (_) @import) (#any-of? @_verb "source" "."))
