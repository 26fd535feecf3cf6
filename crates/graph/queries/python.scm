(class_definition name: (identifier) @name body: (_) @body) @class
(function_definition name: (identifier) @name body: (_) @body) @function
(decorator) @prefix

(call function: [(identifier) @call (attribute attribute: (identifier) @call)])
