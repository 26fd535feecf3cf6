(class_declaration "class" name: (_) @name [(class_body) (enum_class_body)]? @body) @class
(class_declaration "interface" name: (_) @name (class_body)? @body) @interface
(object_declaration name: (_) @name (class_body)? @body) @class
(type_alias type: (identifier) @name) @type
(function_declaration name: (_) @name (function_body)? @body) @function
(function_declaration [(user_type) (nullable_type)] @owner . name: (_) @name) @function
((function_declaration (modifiers (annotation (_) @test))) @function (#match? @test "Test(\\(|$)"))

(delegation_specifier (user_type) @base)
(delegation_specifier (_ (user_type) @base))

(call_expression . (identifier) @call)
(call_expression . (navigation_expression . (_) @receiver (identifier) @call .))

(package_header "package" @detail (qualified_identifier) @import)
(import (qualified_identifier) @import (identifier)? @detail)

(parameter (identifier) @variable [(user_type) (nullable_type)] @detail)
(class_parameter (identifier) @variable [(user_type) (nullable_type)] @detail)
(variable_declaration (identifier) @variable [(user_type) (nullable_type)]? @detail)
(property_declaration (variable_declaration (identifier) @variable .) (call_expression . (identifier) @detail))
