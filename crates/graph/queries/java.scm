(class_declaration name: (_) @name body: (_) @body) @class
(record_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(method_declaration name: (_) @name body: (_)? @body) @method
(constructor_declaration name: (_) @name body: (_) @body) @method
((method_declaration (modifiers (_ name: (_) @test))) @method (#match? @test "Test$"))

(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))

(method_invocation !object name: (_) @call)
(method_invocation object: (_) @receiver name: (_) @call)
(object_creation_expression type: (type_identifier) @call)
(object_creation_expression type: (generic_type (type_identifier) @call))
(object_creation_expression type: (scoped_type_identifier (_) @receiver . (type_identifier) @call .))

(package_declaration "package" @detail [(identifier) (scoped_identifier)] @import)
(import_declaration [(identifier) (scoped_identifier)] @import)

(formal_parameter type: (_) @detail name: (_) @variable)
(field_declaration type: (_) @detail declarator: (_ name: (_) @variable))
((local_variable_declaration type: (_) @detail declarator: (_ name: (_) @variable)) (#not-eq? @detail "var"))
((enhanced_for_statement type: (_) @detail name: (_) @variable) (#not-eq? @detail "var"))
((resource type: (_) @detail name: (_) @variable) (#not-eq? @detail "var"))
((local_variable_declaration
  type: (_) @_type
  declarator: (_ name: (_) @variable value: (object_creation_expression type: (_) @detail)))
  (#eq? @_type "var"))
