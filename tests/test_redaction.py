"""Errors quote a selector or a pattern as it was typed, and never a password."""

import pytest

from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import validated


def error_for(**given):
    with pytest.raises(UsageError) as raised:
        validated(given)
    return str(raised.value)


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("select", '//span[@class="price"'),
        ("select", '//svg:a[@href="https://a.test/"]/@title'),
        ("select", 'a[href="mailto:a@b.test"]::text'),
        ("target", r"https://a\.test/(?:en|de)/@("),
        ("include", "/@{a}/*"),
        ("urls", "ftp://a.test/@ann"),
    ],
)
def test_an_at_sign_that_marks_no_login_is_shown(option, text):
    assert text in error_for(**{option: [text] if option != "target" else text})


@pytest.mark.parametrize("password", ["hunter2", "hun/ter2", "hun@ter2", "hun#t?er2", "h[un ter2"])
@pytest.mark.parametrize(
    ("option", "form"),
    [
        ("urls", "ftp://ann:{}@a.test/"),
        ("urls", "ann:{}@a.test"),
        ("urls", "//ann:{}@a.test"),
        ("urls", "htp:/ann:{}@a.test"),
        ("urls", "https://a.test/,https://ann:{}@b.test/"),
        ("credential_hosts", "ann:{}@a.test"),
        ("include", "https://ann:{}@a.test/docs/*"),
        ("select", '//a[@href="https://ann:{}@a.test/"'),
    ],
)
def test_a_password_is_never_shown(option, form, password):
    error = error_for(**{option: [form.format(password)]})

    assert "un" not in error.partition("'")[2].rpartition("'")[0]
    assert "er2" not in error
