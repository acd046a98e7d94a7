from django.apps import AppConfig

from webapp.status.logs import log_uncaught_errors


class StatusConfig(AppConfig):
    name = "webapp.status"

    def ready(self) -> None:
        log_uncaught_errors()
