"""Fixtures that run a query in each of the three databases."""

import os
from functools import partial
from importlib.util import find_spec

import pytest

from benchmarks.databases import in_duckdb, in_postgres, in_sqlite, postgres_programs, postgres_server


@pytest.fixture(scope="module")
def postgres():
    if (programs := postgres_programs()) is None or find_spec("psycopg") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PostgreSQL's server and psycopg")
    with postgres_server(programs) as connection:
        yield connection


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def run(request):
    if request.param == "postgres":
        return partial(in_postgres, request.getfixturevalue("postgres"))
    return in_sqlite if request.param == "sqlite" else in_duckdb
