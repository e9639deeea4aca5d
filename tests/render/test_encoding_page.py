from docs import make_encoding


def test_the_encoding_page_is_current():
    assert make_encoding.PAGE.read_text(encoding="utf-8") == make_encoding.page(), "run `make docs`"


def test_the_features_page_is_current():
    assert make_encoding.FEATURES_PAGE.read_text("utf-8") == make_encoding.features_page()
