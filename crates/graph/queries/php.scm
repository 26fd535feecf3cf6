(class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(trait_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(function_definition name: (_) @name body: (_) @body) @function
(method_declaration name: (_) @name body: (_)? @body) @method
((method_declaration name: (_) @test) @method (#match? @test "^test"))
((method_declaration attributes: (_ (_ (attribute (name) @test)))) @method (#eq? @test "Test"))
((function_call_expression function: (name) @test arguments: (_ . (argument [(string) (encapsed_string)] @name) . (_) @body)) @function
  (#any-of? @test "test" "it"))

(base_clause [(name) (qualified_name)] @base)
(class_interface_clause [(name) (qualified_name)] @base)
(use_declaration [(name) (qualified_name)] @base)

(function_call_expression function: [(name) @call (qualified_name (name) @call .)])
(object_creation_expression [(name) @call (qualified_name (name) @call .)])
(member_call_expression object: (_) @receiver name: (name) @call)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @call)
(scoped_call_expression scope: (_) @receiver name: (name) @call)

(namespace_definition "namespace" @detail name: (_) @import)
(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @import alias: (_)? @detail))

(simple_parameter type: [(named_type) @detail (optional_type (_) @detail)] name: (_) @variable)
(property_promotion_parameter type: [(named_type) @detail (optional_type (_) @detail)] name: (_) @variable)
(property_declaration type: [(named_type) @detail (optional_type (_) @detail)] (property_element name: (_) @variable))
(assignment_expression left: (variable_name) @variable right: (object_creation_expression [(name) (qualified_name)] @detail))
