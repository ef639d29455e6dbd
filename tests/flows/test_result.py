import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from segmentry import InputError, export, segment

TWO = {"a": (60, 60, 10), "b": (40, 20, 30)}


def test_threads_each_get_the_table_that_they_asked_for(groups):
    result = segment(groups(TWO), k_max=3)
    names = ["segments", "customer_segments", "scaling", "k_selection"]
    expected = [result.table(name).shape for name in names]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda name: result.table(name).shape, names * 40)) == expected * 40


@pytest.mark.parametrize("has_folder", [False, True])
def test_a_pickled_result_is_whole_without_its_folder(groups, tmp_path, has_folder):
    result = segment(groups(TWO), k_max=3, out=tmp_path / "out" if has_folder else None)
    pickled = pickle.dumps(result)
    shutil.rmtree(tmp_path / "out", ignore_errors=True)
    copy = pickle.loads(pickled)
    assert copy.customers.equals(result.customers)
    assert copy.to_html() == result.to_html()
    by_macro = copy.query("select segment_of(x, y) as id from current_customers").id
    assert copy.predict(copy.customers).tolist() == by_macro.tolist()


@pytest.mark.parametrize(
    "words", ["host=db password=hunter2", "password = 'a hunter2' host=db", "Server=db;Pwd=hunter2"]
)
def test_the_password_in_a_connection_string_is_never_repeated(cli, released, words):
    for call in (segment, lambda target: export(target, out="table")):
        with pytest.raises(InputError, match="as a URL") as refusal:
            call(words)
        assert "hunter2" not in str(refusal.value)
    assert "hunter2" not in cli("runs", words, status=2)
