"""Runs a query on a frame in each of the three databases. PostgreSQL gets a private, temporary server."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

Rows = list[tuple[Any, ...]]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def postgres_programs() -> Path | None:
    """The folder of PostgreSQL's server programs, which Debian keeps off the path."""
    folders = [*os.get_exec_path(), *sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)]
    found = shutil.which("initdb", path=os.pathsep.join(folders))
    return Path(found).resolve().parent if found else None


@contextmanager
def postgres_server(programs: Path) -> Iterator[Any]:
    """A connection to a new server, which listens only on a socket in its own private folder."""
    import psycopg

    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program: str, *arguments: str) -> None:
            command = [str(programs / program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off")
        try:
            with psycopg.connect(host=folder, port=5432, user="postgres", dbname="postgres") as connection:
                yield connection
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def in_sqlite(frame: pd.DataFrame, table: str, query: str) -> Rows:
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql(table, connection, index=False)
        return connection.execute(query).fetchall()


def in_duckdb(frame: pd.DataFrame, table: str, query: str) -> Rows:
    with duckdb.connect() as connection:
        connection.register("given_frame", pa.Table.from_pandas(frame, preserve_index=False))
        connection.execute(f"CREATE TABLE {quoted(table)} AS SELECT * FROM given_frame")
        return connection.execute(query).fetchall()


def in_postgres(connection: Any, frame: pd.DataFrame, table: str, query: str) -> Rows:
    types = {"f": "double precision", "i": "bigint", "b": "boolean", "M": "timestamp"}
    columns = [
        f"{quoted(str(name))} {'timestamptz' if getattr(dtype, 'tz', None) else types.get(dtype.kind, 'text')}"
        for name, dtype in frame.dtypes.items()
    ]
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE {quoted(table)} ({', '.join(columns)})")
        with cursor.copy(f"COPY {quoted(table)} FROM STDIN") as copy:
            for row in np.where(frame.isna(), np.array(None), frame.to_numpy(object)).tolist():
                copy.write_row(row)
        cursor.execute(f"ANALYZE {quoted(table)}")
        return list(cursor.execute(query))


def disagreements(rows: Rows, decisions: pd.DataFrame) -> int:
    """How many rows of a query keyed by position differ from `decide`'s, in the answer or by 1e-9 in the confidence."""
    answers = decisions["prediction"].astype(object).where(decisions["answered"], None)
    return sum(
        key != position or prediction != answer or not abs(confidence - wanted) <= 1e-9
        for position, ((key, prediction, confidence), answer, wanted) in enumerate(
            zip(rows, answers, decisions["confidence"], strict=True)
        )
    )
