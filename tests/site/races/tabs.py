"""A page that is open in a browser, and may have grown stale."""

from html.parser import HTMLParser

from tests.site.support import text


class Tab(HTMLParser):
    """Holds the form that has the named field, as a browser would send it."""

    def __init__(self, client, address, field):
        super().__init__()
        self.client, self.address, self.field = client, address, field
        self._show(client.get(address))

    def _show(self, response):
        assert response.status_code == 200
        self.text, self.forms = text(response), []
        self.feed(self.text)
        self.action, self.values = next(f for f in self.forms if self.field in f[1])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append((given.get("action", self.address), {}))
        elif tag == "select":
            self.select = given["name"]
        elif tag == "option" and "selected" in given:
            self.forms[-1][1][self.select] = given["value"]
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            self.forms[-1][1][given["name"]] = given.get("value", "on" * ("checked" in given))
        elif tag == "button" and given.get("name") == "save":
            self.forms[-1][1]["save"] = given["value"]

    def send(self, changes):
        return self.client.post(self.action, self.values | changes, follow=True)

    def save(self, changes=None, **more):
        """Returns the text of the page that follows, which the tab then shows."""
        self._show(self.send((changes or {}) | more))
        return self.text
