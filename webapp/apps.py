from django.apps import AppConfig

from webapp.base.logs import log_uncaught_errors


class SiteConfig(AppConfig):
    name = "webapp"

    def ready(self) -> None:
        log_uncaught_errors()
