"""A shorter way through Numba and LLVM for kernels, which shortens the first run.

Numba optimises each function three times, generates its machine code, and does all that again in
every caller. Most of that serves to remove reference counting, of which kernels have none. Here
an inlined function is only passed on to its callers, and a kernel is optimised once.

The passes, and the methods that are overridden, are private to Numba, hence the upper bound in
pyproject.toml.
"""

from typing import Any

from llvmlite import binding
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import PassManager

# Of Numba's passes, those that loops over arrays need. So a kernel cannot have closures,
# comprehensions or `with`. None of these marks where references end, as kernels count none.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            # The wrapper that unpacks Python's arguments is long, and only calls into Python.
            if function.name.startswith("_ZN7cpython"):
                function.attributes.add("optnone")
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # The hot loops use `simd`, so vectorising and unrolling would take time and gain little.
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _InlinedLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """Keeps the code for callers to link, and leaves none to generate here."""
        self._shared_module = self._final_module.clone()
        for module in (self._shared_module, self._final_module):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = "linkonce_odr"
        passes = binding.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self._codegen._pass_builder())


class KernelCompiler(Compiler):  # type: ignore[misc]
    """Numba's `pipeline_class`."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("kernel")
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        kind = _InlinedLibrary if state.flags.no_cpython_wrapper else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(function)
