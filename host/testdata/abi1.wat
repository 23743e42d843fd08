;; A plugin as it was written for ABI 1: it denies every call that writes. abi1.wasm is this file
;; through wat2wasm. Neither may change, since every later elfhost has to run it.
(module
  (import "extism:host/env" "alloc" (func $alloc (param i64) (result i64)))
  (import "extism:host/env" "store_u8" (func $store_u8 (param i64 i32)))
  (import "extism:host/env" "input_length" (func $input_length (result i64)))
  (import "extism:host/env" "input_load_u64" (func $input_load_u64 (param i64) (result i64)))
  (import "extism:host/env" "output_set" (func $output_set (param i64 i64)))
  (memory 1)
  (data (i32.const 0) ":\"write\"")
  (data (i32.const 16) "{\"findings\":[]}")
  (data (i32.const 64) "{\"findings\":[{\"verdict\":\"deny\",\"rule\":\"frozen.write\",\"reason\":\"nothing may change\",\"hint\":\"Only read.\"}]}")
  (data (i32.const 256) "{\"abi\":1,\"kind\":\"firewall\",\"name\":\"frozen\",\"version\":\"1.0.0\"}")

  ;; Outputs the text at $from, up to its zero byte.
  (func $output (param $from i32) (result i32) (local $block i64) (local $length i64)
    (local.set $block (call $alloc (i64.const 128)))
    (loop $next
      (call $store_u8 (i64.add (local.get $block) (local.get $length)) (i32.load8_u (local.get $from)))
      (local.set $length (i64.add (local.get $length) (i64.const 1)))
      (br_if $next (i32.load8_u (local.tee $from (i32.add (local.get $from) (i32.const 1))))))
    (call $output_set (local.get $block) (local.get $length))
    (i32.const 0))

  (func (export "describe") (result i32) (call $output (i32.const 256)))

  (func (export "check") (result i32) (local $at i64)
    (loop $next
      (if (i64.eq (call $input_load_u64 (local.get $at)) (i64.load (i32.const 0)))
        (then (return (call $output (i32.const 64)))))
      (local.set $at (i64.add (local.get $at) (i64.const 1)))
      (br_if $next (i64.le_u (i64.add (local.get $at) (i64.const 8)) (call $input_length))))
    (call $output (i32.const 16))))
