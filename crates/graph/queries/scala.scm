(class_definition name: (_) @name body: (_)? @body) @class
(object_definition name: (_) @name body: (_)? @body) @class
(trait_definition name: (_) @name body: (_)? @body) @interface
(enum_definition name: (_) @name body: (_) @body) @enum
(type_definition name: (_) @name) @type
(function_definition name: (_) @name body: (_) @body) @function
(function_declaration name: (_) @name) @function
((call_expression
  function: (call_expression function: (identifier) @test arguments: (arguments . (string) @name))
  arguments: (_) @body) @function
  (#any-of? @test "test" "it"))

(extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @base)

(call_expression function: (identifier) @call)
(call_expression function: (field_expression value: (_) @receiver field: (_) @call))
(generic_function function: (identifier) @call)
(generic_function function: (field_expression value: (_) @receiver field: (_) @call))
(instance_expression (type_identifier) @call)
(instance_expression (generic_type type: (type_identifier) @call))

(package_clause "package" @detail name: (_) @import)
(import_declaration) @import

(parameter name: (_) @variable type: (_) @detail)
(class_parameter name: (_) @variable type: (_) @detail)
(val_definition pattern: (identifier) @variable type: (_)? @detail)
(val_definition
  pattern: (identifier) @variable
  !type
  value: [(instance_expression . (type_identifier) @detail) (call_expression function: (identifier) @detail)])
