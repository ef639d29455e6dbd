import tomllib

import pytest

from segmentry.errors import InputError
from segmentry.settings.config_template import commented_config
from segmentry.settings.job import resolve_job
from segmentry.settings.run import Settings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": "0"}, "--k 0"),
        ({"k_min": 5, "k_max": 3}, "--k-min 5 is above --k-max 3"),
        ({"windowdays": 5}, 'Did you mean "window_days"'),
        ({"scale": "robust"}, "zscore"),
        ({"weights": "a=-1"}, "--weights"),
        ({"as_of": "31/12/2024"}, "--as-of"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        Settings.parse(options)


def test_given_options_survive_json():
    settings = Settings.parse({"weights": "2,1", "as_of": "2024-01-31", "scale": "Z-Score"})
    assert Settings.parse(settings.given()) == settings
    assert set(settings.given()) == {"weights", "as_of", "scale"}


def test_paths_are_relative_to_the_config_file_and_the_caller_wins(tmp_path):
    config = tmp_path / "shop.toml"
    config.write_text('source = "orders.csv"\nout = "out"\nk = 4\nwindow-days = 30\n')
    job = resolve_job(None, None, config, {"k": 5})
    assert (job.sources, job.out) == ((str(tmp_path / "orders.csv"),), tmp_path / "out")
    assert (job.settings.k, job.settings.window_days) == (5, 30)


def test_a_written_config_holds_its_values_and_shows_every_option():
    values = {"customer": 'the "id"\nk = 2', "weights": {"x": 2.0}, "k_max": 6}
    text = commented_config(["a.csv"], "out", values)
    read = tomllib.loads(text)
    assert (read.pop("source"), read.pop("out")) == ("a.csv", "out")
    assert Settings.parse(read) == Settings.parse(values)
    assert all(f"{name} =" in text for name in Settings.model_fields)


def test_an_option_must_say_whether_it_is_inherited():
    with pytest.raises(TypeError, match="colour"):

        class Forgetful(Settings):
            colour: str = "red"
