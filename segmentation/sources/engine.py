"""A private DuckDB that runs the reader's queries, and its errors in the user's terms."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import duckdb
import pyarrow as pa
from duckdb.func import FunctionNullHandling

from segmentry import sql
from segmentry.cluster.threads import thread_count
from segmentry.errors import InputError, PassingError, is_ctrl_c
from segmentry.sources import limits
from segmentry.sources.readers.part import ROW_BITS
from segmentry.sources.reasons import Reason
from segmentry.sources.shares.share import Share

DEFAULT_MEMORY_BYTES = 2_600_000_000
_BATCH_ROWS = 2**16

Result = TypeVar("Result")


class Engine:
    """Runs a template by its path in sql/. `values` are its bound parameters."""

    def __init__(self, db: duckdb.DuckDBPyConnection, folder: Path, share: Share | None) -> None:
        self.db = db
        self.share = share
        """Where several workers read the source, this one's part."""
        self.recover: Callable[[], bool] = lambda: False
        """Called when a file proves too untidy to stream. True if the query may run again."""
        self._folder = folder
        self._names = 0
        self._functions: set[str] = set()

    def new_name(self) -> str:
        """A name that no table or scratch file has yet."""
        self._names += 1
        return f"staged_{self._names}"

    def new_file(self) -> Path:
        """The path for a scratch file, which goes when the source is closed."""
        return self._folder / self.new_name()

    def provide(
        self, name: str, function: Callable[..., Any], takes: list[Any], gives: Any
    ) -> None:
        """Let queries call a Python function, which may take and give nulls."""
        if name not in self._functions:
            self._functions.add(name)
            self.db.create_function(
                name, function, takes, gives, null_handling=FunctionNullHandling.SPECIAL
            )

    def rows(self, name: str, values: dict[str, Any] | None = None, /, **context: Any) -> list[Any]:
        """The rows of the template's last statement."""
        text = _render(name, context)
        if self.share:
            return self.share.answer(self, name, text, lambda: self._rows_of(text, values))
        return self._rows_of(text, values)

    def _rows_of(self, text: str, values: dict[str, Any] | None) -> list[Any]:
        try:
            return self._interruptibly(lambda: self.db.execute(text, values).fetchall())
        except duckdb.Error as error:
            if "CSV" not in str(error) or not self.recover():
                raise
        return self._interruptibly(lambda: self.db.execute(text, values).fetchall())

    def row(self, name: str, values: dict[str, Any] | None = None, /, **context: Any) -> Any:
        """The only row of a query."""
        return self.rows(name, values, **context)[0]

    def arrow(self, name: str, values: dict[str, Any] | None = None, /, **context: Any) -> pa.Table:
        """The result of a query, as Arrow."""
        return self.arrow_of(_render(name, context), values)

    def arrow_of(self, text: str, values: dict[str, Any] | None = None) -> pa.Table:
        """The result of a query that is already rendered."""
        return self._interruptibly(lambda: self.db.sql(text, params=values).to_arrow_table())

    def batches(self, name: str, /, **context: Any) -> Iterator[pa.RecordBatch]:
        """The result of a query, a little at a time. No other query may run meanwhile."""
        return self.batches_of(_render(name, context))

    def batches_of(self, text: str) -> Iterator[pa.RecordBatch]:
        """The same of a query that is already rendered."""
        try:
            yield from self._interruptibly(lambda: self.db.sql(text).to_arrow_reader(_BATCH_ROWS))
        except OSError as error:  # Arrow passes on only the text of DuckDB's errors.
            is_memory = str(error).startswith("Out of Memory")
            raise (duckdb.OutOfMemoryException if is_memory else duckdb.Error)(error) from None

    @contextmanager
    def showing(self, name: str, table: pa.Table) -> Iterator[None]:
        """Within the block, queries see a table in memory under a name."""
        self.db.register(name, table)
        try:
            yield
        finally:
            self.db.unregister(name)

    def relation(self, name: str, /, **context: Any) -> duckdb.DuckDBPyRelation:
        """A query that has not run yet."""
        return self.db.sql(_render(name, context))

    def _interruptibly(self, query: Callable[[], Result]) -> Result:
        """On Ctrl-C, DuckDB itself waits for its other threads to finish their whole task."""
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(query)
            try:
                # Polled, because Polars' signal handler makes an endless wait deaf to Ctrl-C.
                while not wait([running], timeout=0.05).done:
                    pass
                return running.result()
            finally:
                while not wait([running], timeout=0.05).done:
                    self.db.interrupt()


def _render(name: str, context: dict[str, Any]) -> str:
    constants = {"Reason": Reason, "bits": ROW_BITS, "largest": limits.AMOUNT}
    return sql.render(name, **constants, **context)


@contextmanager
def open_engine(memory_limit: str | None = None, share: Share | None = None) -> Iterator[Engine]:
    """An empty database that spills into a folder of its own and downloads nothing."""
    with TemporaryDirectory(prefix="segmentry-") as folder:
        # Planning for under three threads, DuckDB groups in one table that outgrows the CPU's
        # cache, which is a third slower. It starts none of those that are called external.
        planned = max(thread_count(), 3)
        config: dict[str, Any] = {
            "threads": planned,
            "external_threads": planned - thread_count() + 1,
            "temp_directory": str(Path(folder, "spill")),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,
        }
        with duckdb.connect(config=config) as db:
            engine = Engine(db, Path(folder), share)
            try:
                engine.rows("staging/session", memory_limit=memory_limit or _default_limit(db))
            except duckdb.Error:
                raise InputError(
                    f"--memory-limit {memory_limit} is not a usable size. Write it like 2GB."
                ) from None
            yield engine


def _default_limit(db: duckdb.DuckDBPyConnection) -> str:
    """DuckDB's own, 80% of the machine's or the container's memory, is lower on a small one."""
    ((own,),) = db.sql("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
    return f"{min(own, DEFAULT_MEMORY_BYTES)}B"


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn what DuckDB and the system raise about a source into the product's own errors."""
    try:
        yield
    except (duckdb.Error, RuntimeError) as error:
        if is_ctrl_c(error):
            raise KeyboardInterrupt from None
        if not isinstance(error, duckdb.Error):
            raise
        if isinstance(error, duckdb.OutOfMemoryException):
            raise InputError(
                f"{name} needs more memory or temporary space than DuckDB was given. "
                "Raise --memory-limit, or point TMPDIR at a larger disk."
            ) from None
        if re.search("Could not set lock|being used by another process", str(error)):
            raise PassingError(
                f"{name} is locked by a program that is writing to it. Close that and try again."
            ) from None
        raise InputError(f"{name} cannot be read: {gist(error)}") from None
    except UnicodeError as error:
        raise InputError(f"{name} holds a name or value that is not valid text: {error}") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from None


def gist(error: BaseException) -> str:
    """The first line of a library's message, less our scratch file. Later lines quote rows."""
    first = str(error).strip().partition("\n")[0]
    return re.sub(r' in file "[^"]*staged_\d+",?', "", first)[:300]
