((call target: (identifier) @_verb (arguments . (alias) @name) (do_block) @body) @module
  (#any-of? @_verb "defmodule" "defprotocol" "defimpl"))
((call
  target: (identifier) @_verb
  (arguments . [(identifier) @name (call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name) "when")])
  (do_block)? @body) @function
  (#any-of? @_verb "def" "defp" "defdelegate" "defguard" "defguardp"))
((call
  target: (identifier) @_verb
  (arguments . [(identifier) @name (call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name) "when")])
  (do_block)? @body) @macro
  (#any-of? @_verb "defmacro" "defmacrop"))
((call target: (identifier) @test (arguments . (string) @name) (do_block) @body) @function (#any-of? @test "test" "property"))

((call target: (identifier) @call)
  (#not-match? @call "^(def(p|module|macrop?|guardp?|delegate|struct|impl|protocol)?|alias|import|use|require|if|unless|case|cond|with|for|quote|unquote)$"))
(call target: (dot left: [(alias) (atom)] @receiver right: (identifier) @call))
((call target: (dot left: (identifier) @receiver right: (identifier) @call)) (#eq? @receiver "__MODULE__"))
(binary_operator "|>" right: (identifier) @call)
; A definition's head, an attribute and a type's signature all look like calls.
((call
  target: (identifier) @_verb
  (arguments . [(call target: (identifier) @skip) (binary_operator left: (call target: (identifier) @skip))]))
  (#match? @_verb "^(def(p|macrop?|guardp?|delegate)?|spec|callback|typep?)$"))
(unary_operator "@" operand: (call target: (identifier) @skip))

((call target: (identifier) @_verb (arguments . (alias) @import)) (#any-of? @_verb "alias" "import" "use" "require"))
((call target: (identifier) @_verb (arguments . (alias) @import (keywords (pair value: (alias) @detail)))) (#eq? @_verb "alias"))
