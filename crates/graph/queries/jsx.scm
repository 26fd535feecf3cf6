; A name in lower case is an element of the page, not a component.
(jsx_opening_element name: (identifier) @call (#match? @call "^[^a-z]"))
(jsx_self_closing_element name: (identifier) @call (#match? @call "^[^a-z]"))
(jsx_opening_element name: (member_expression property: (_) @call))
(jsx_self_closing_element name: (member_expression property: (_) @call))
