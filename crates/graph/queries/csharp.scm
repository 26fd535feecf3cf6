(class_declaration name: (_) @name body: (_)? @body) @class
(struct_declaration name: (_) @name body: (_)? @body) @class
(record_declaration name: (_) @name body: (_)? @body) @class
(interface_declaration name: (_) @name body: (_)? @body) @interface
(enum_declaration name: (_) @name body: (_)? @body) @enum
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name body: (_)? @body) @method
(constructor_declaration name: (_) @name body: (_)? @body) @method
(local_function_statement name: (_) @name body: (_)? @body) @function
((method_declaration (attribute_list (attribute name: (_) @test))) @method
  (#match? @test "(^|\\.)(Fact|Theory|Test|TestCase|TestMethod)$"))

(base_list [(identifier) (generic_name) (qualified_name)] @base)

(invocation_expression function: [(identifier) @call (generic_name (identifier) @call)])
(invocation_expression function: (member_access_expression expression: _ @receiver name: [(identifier) @call (generic_name (identifier) @call)]))
(conditional_access_expression
  condition: (_) @receiver
  (invocation_expression function: (member_binding_expression name: (identifier) @call)))
(object_creation_expression type: [
  (identifier) @call
  (generic_name (identifier) @call)
  (qualified_name qualifier: (_) @receiver name: (identifier) @call)])

(namespace_declaration "namespace" @detail name: (_) @import)
(file_scoped_namespace_declaration "namespace" @detail name: (_) @import)
(using_directive [(identifier) (qualified_name)] @import .)

(parameter type: (_) @detail name: (_) @variable)
(property_declaration type: (_) @detail name: (_) @variable)
((variable_declaration type: (_) @detail (variable_declarator name: (_) @variable)) (#not-eq? @detail "var"))
((foreach_statement type: (_) @detail left: (identifier) @variable) (#not-eq? @detail "var"))
(variable_declaration type: (implicit_type) (variable_declarator name: (_) @variable (object_creation_expression type: (_) @detail)))
