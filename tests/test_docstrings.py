"""Every public name says what it takes and gives, in NumPy's style, and its example is true."""

import doctest
import inspect

import matplotlib.pyplot as plt
import pytest

from uchoo_nb.site.reference import all_entries, items, sections, signature_of

ENTRIES = all_entries()
CALLABLES = [entry for entry in ENTRIES if callable(entry.value)]


def named(entry):
    return f"{entry.package}.{entry.name}"


@pytest.mark.parametrize("entry", ENTRIES, ids=named)
def test_it_begins_with_a_sentence(entry):
    assert sections(entry.doc)[""].split("\n\n")[0].endswith((".", "?"))


@pytest.mark.parametrize("entry", CALLABLES, ids=named)
def test_it_covers_its_parameters_and_its_result(entry):
    """A class that users never call, such as a result or a warning, need not list parameters."""
    parts, parameters = sections(entry.doc), signature_of(entry.value).parameters
    is_class = inspect.isclass(entry.value)
    if is_class and "Parameters" not in parts:
        assert "Attributes" in parts or entry.members or issubclass(entry.value, Warning), (
            "no Parameters and no Attributes"
        )
        return
    listed = items(parts.get("Parameters", "")) + items(parts.get("Other Parameters", ""))
    told = {name.strip(" *"): (kind, said) for names, kind, said in listed for name in names.split(",")}
    takes_more = any(one.kind is one.VAR_KEYWORD for one in parameters.values())
    assert takes_more or not set(told) - set(parameters), "it describes parameters that it does not take"
    for name, parameter in parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD and set(told) - set(parameters):
            continue
        assert name in told and told[name][1], f"{name} is not described"
        if parameter.default is not parameter.empty:
            assert "default" in told[name][0] or "optional" in told[name][0], f"{name} lacks its default"
    if not is_class and inspect.signature(entry.value).return_annotation not in (None, "None"):
        assert "Returns" in parts or "Yields" in parts, "no Returns"


@pytest.mark.parametrize("entry", CALLABLES, ids=named)
def test_its_example_passes(entry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(sections(entry.doc).get("Examples", ""), {}, entry.name, None, 0)
    said = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, tried = runner.run(example, out=said.append)
    plt.close("all")
    assert tried, "no example"
    assert not failed, "".join(said)
