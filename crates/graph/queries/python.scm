(class_definition name: (identifier) @name body: (_) @body) @class
(class_definition superclasses: (argument_list [(identifier) @base (attribute attribute: (identifier) @base)]))
(function_definition name: (identifier) @name body: (_) @body) @function
((function_definition name: (identifier) @name body: (_) @body) @function @test (#match? @name "^test"))
(call function: (identifier) @call)
(call function: (attribute object: (_) @receiver attribute: (identifier) @call))
