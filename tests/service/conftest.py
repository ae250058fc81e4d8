from tests.web.conftest import browser, client, page, url

__all__ = ["browser", "client", "page", "url"]
