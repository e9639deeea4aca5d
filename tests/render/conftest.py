from tests.app.browser import page

__all__ = ["page"]
