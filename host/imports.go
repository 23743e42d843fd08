package host

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	extism "github.com/extism/go-sdk"
	"github.com/hashicorp/go-hclog"

	"github.com/elfhost/elfhost/internal/plugin/meter"
)

// The modules that a plugin may import from, and the one that serves some of those imports.
const (
	moduleExtism = "extism:host/env"
	moduleWASI   = "wasi_snapshot_preview1"
	moduleHost   = "elfhost:host"
)

const i32, i64 = meter.I32, meter.I64

// hostFunction is an import that this package serves. Its arguments come in s, and its result goes in s[0].
type hostFunction struct {
	name, params, results string
	run                   func(in *instance, s []uint64)
}

// extismFunctions is Extism's guest interface.
var extismFunctions = []hostFunction{
	{"alloc", i64, i64, func(in *instance, s []uint64) { s[0] = in.alloc(s[0]) }},
	{"free", i64, "", func(in *instance, s []uint64) { in.exchange.free(s[0]) }},
	{"length", i64, i64, func(in *instance, s []uint64) { s[0] = in.exchange.length(s[0]) }},
	{"length_unsafe", i64, i64, func(in *instance, s []uint64) { s[0] = in.exchange.length(s[0]) }},
	{"memory_bytes", "", i64, func(in *instance, s []uint64) { s[0] = uint64(len(in.exchange.memory)) }},
	{"reset", "", "", func(in *instance, _ []uint64) { in.exchange.reset(nil, in.pool.limits.OutputBytes) }},

	{"load_u8", i64, i32, func(in *instance, s []uint64) { s[0] = uint64(in.exchange.bytes(s[0], 1)[0]) }},
	{"load_u64", i64, i64, func(in *instance, s []uint64) { s[0] = binary.LittleEndian.Uint64(in.exchange.bytes(s[0], word)) }},
	{"store_u8", i64 + i32, "", func(in *instance, s []uint64) { in.exchange.bytes(s[0], 1)[0] = byte(s[1]) }},
	{"store_u64", i64 + i64, "", func(in *instance, s []uint64) { binary.LittleEndian.PutUint64(in.exchange.bytes(s[0], word), s[1]) }},

	{"input_length", "", i64, func(in *instance, s []uint64) { s[0] = in.exchange.input.length }},
	{"input_offset", "", i64, func(in *instance, s []uint64) { s[0] = in.exchange.input.offset }},
	{"input_load_u8", i64, i32, func(in *instance, s []uint64) { s[0] = uint64(byte(in.exchange.inputWord(s[0]))) }},
	{"input_load_u64", i64, i64, func(in *instance, s []uint64) { s[0] = in.exchange.inputWord(s[0]) }},
	{"input_set", i64 + i64, "", func(in *instance, s []uint64) { in.exchange.input = block{s[0], s[1]} }},

	{"output_set", i64 + i64, "", func(in *instance, s []uint64) { in.exchange.setOutput(s[0], s[1]) }},
	{"output_length", "", i64, func(in *instance, s []uint64) { s[0] = in.exchange.answer.length }},
	{"output_offset", "", i64, func(in *instance, s []uint64) { s[0] = in.exchange.answer.offset }},
	{"error_set", i64, "", func(in *instance, s []uint64) { in.exchange.errorOffset = s[0] }},
	{"error_get", "", i64, func(in *instance, s []uint64) { s[0] = in.exchange.errorOffset }},

	{"config_get", i64, i64, func(in *instance, s []uint64) { s[0] = in.give(in.pool.settings[in.text(s[0])]) }},
	{"var_get", i64, i64, func(in *instance, s []uint64) { s[0] = in.give(in.exchange.vars[in.text(s[0])]) }},
	{"var_set", i64 + i64, "", func(in *instance, s []uint64) { in.exchange.setVar(in.text(s[0]), in.text(s[1])) }},

	// PDKs import these whether or not the plugin uses them.
	{"http_request", i64 + i64, i64, func(*instance, []uint64) { stop("it made an HTTP request, and plugins have no network") }},
	{"http_status_code", "", i32, func(_ *instance, s []uint64) { s[0] = 0 }},
	{"http_headers", "", i64, func(_ *instance, s []uint64) { s[0] = 0 }},

	{"get_log_level", "", i32, func(in *instance, s []uint64) { s[0] = in.log.extismLevel() }},
	{"log_trace", i64, "", func(in *instance, s []uint64) { in.logBlock(hclog.Trace, s[0]) }},
	{"log_debug", i64, "", func(in *instance, s []uint64) { in.logBlock(hclog.Debug, s[0]) }},
	{"log_info", i64, "", func(in *instance, s []uint64) { in.logBlock(hclog.Info, s[0]) }},
	{"log_warn", i64, "", func(in *instance, s []uint64) { in.logBlock(hclog.Warn, s[0]) }},
	{"log_error", i64, "", func(in *instance, s []uint64) { in.logBlock(hclog.Error, s[0]) }},
}

// procExit replaces WASI's, because Extism takes an exit with status 0 for a success.
var procExit = hostFunction{"proc_exit", i32, "", func(_ *instance, s []uint64) { stop("it exited with status %d", int32(s[0])) }}

// wasiFunction is one of wazero's WASI functions that a guest really reaches.
type wasiFunction struct {
	name, params string
	price        meter.Binding
}

// wasiFunctions are those that language runtimes need.
var wasiFunctions = []wasiFunction{
	{name: "args_get", params: i32 + i32},
	{name: "args_sizes_get", params: i32 + i32},
	{name: "environ_get", params: i32 + i32},
	{name: "environ_sizes_get", params: i32 + i32},
	{name: "clock_res_get", params: i32 + i32},
	{name: "clock_time_get", params: i32 + i64 + i32},
	{name: "sched_yield"},
	{"random_get", i32 + i32, meter.Binding{CountParam: 1, ItemPrice: 1}},
	{"fd_write", i32 + i32 + i32 + i32, meter.Binding{CountParam: 2, ItemPrice: 8}},
	{"poll_oneoff", i32 + i32 + i32 + i32, meter.Binding{CountParam: 2, ItemPrice: 32}},
}

// wasiRefused is the rest of WASI. A guest can import these, and each answers "bad file descriptor".
var wasiRefused = []string{
	"fd_advise", "fd_allocate", "fd_close", "fd_datasync", "fd_fdstat_get", "fd_fdstat_set_flags",
	"fd_fdstat_set_rights", "fd_filestat_get", "fd_filestat_set_size", "fd_filestat_set_times", "fd_pread",
	"fd_prestat_dir_name", "fd_prestat_get", "fd_pwrite", "fd_read", "fd_readdir", "fd_renumber", "fd_seek",
	"fd_sync", "fd_tell", "path_create_directory", "path_filestat_get", "path_filestat_set_times", "path_link",
	"path_open", "path_readlink", "path_remove_directory", "path_rename", "path_symlink", "path_unlink_file",
	"proc_raise", "sock_accept", "sock_recv", "sock_send", "sock_shutdown",
}

const errnoBadDescriptor = 8

// bind decides what becomes of one of a plugin's imports.
func bind(imported meter.Import) (meter.Binding, error) {
	binding, want, ok := lookUp(imported)
	if !ok {
		return binding, fmt.Errorf("unknown import %.200q: a plugin can import only Extism's functions and WASI preview 1", imported)
	}
	if imported.Signature != want {
		return binding, fmt.Errorf("the import %.200q has the wrong signature", imported)
	}
	return binding, nil
}

func lookUp(imported meter.Import) (binding meter.Binding, want meter.Signature, ok bool) {
	served := meter.Binding{Module: moduleHost}
	switch imported.Module {
	case moduleExtism:
		if at := slices.IndexFunc(extismFunctions, func(f hostFunction) bool { return f.name == imported.Name }); at >= 0 {
			return served, extismFunctions[at].signature(), true
		}
	case moduleWASI:
		if imported.Name == procExit.name {
			return served, procExit.signature(), true
		}
		if at := slices.IndexFunc(wasiFunctions, func(f wasiFunction) bool { return f.name == imported.Name }); at >= 0 {
			return wasiFunctions[at].price, meter.Signature{Params: wasiFunctions[at].params, Results: i32}, true
		}
		if slices.Contains(wasiRefused, imported.Name) { // wazero checks the parameters when it links
			return meter.Binding{Errno: errnoBadDescriptor}, meter.Signature{Params: imported.Params, Results: i32}, true
		}
	}
	return binding, want, false
}

// hostFunctions returns every function that this package serves, as Extism wants them.
var hostFunctions = sync.OnceValue(func() []extism.HostFunction {
	refuel := hostFunction{meter.Refuel.Name, meter.Refuel.Params, meter.Refuel.Results, func(in *instance, s []uint64) {
		s[0] = uint64(in.budget.refuel(int64(s[0]), int64(s[1])))
	}}
	functions := []extism.HostFunction{refuel.in(meter.Refuel.Module), procExit.in(moduleHost)}
	for _, f := range extismFunctions {
		functions = append(functions, f.in(moduleHost))
	}
	return functions
})

func (f hostFunction) signature() meter.Signature {
	return meter.Signature{Params: f.params, Results: f.results}
}

func (f hostFunction) in(module string) extism.HostFunction {
	function := extism.NewHostFunctionWithStack(f.name, func(ctx context.Context, _ *extism.CurrentPlugin, stack []uint64) {
		f.run(ctx.Value(instanceKey{}).(*instance), stack)
	}, []byte(f.params), []byte(f.results))
	function.SetNamespace(module)
	return function
}

// The meter charges for the call itself. These charge for the bytes that it moves.

func (in *instance) alloc(length uint64) uint64 {
	offset := in.exchange.alloc(length)
	in.budget.spend(int64(length / meter.BytesPerUnit))
	return offset
}

// text returns a block's text.
func (in *instance) text(offset uint64) string {
	text := in.exchange.block(offset)
	in.budget.spend(int64(len(text) / meter.BytesPerUnit))
	return string(text)
}

// give returns a new block that holds text.
func (in *instance) give(text string) uint64 {
	in.budget.spend(int64(len(text) / meter.BytesPerUnit))
	return put(&in.exchange, text)
}

func (in *instance) logBlock(level hclog.Level, offset uint64) {
	in.log.line(level, in.exchange.block(offset))
	in.exchange.free(offset)
}
