from django.apps import AppConfig


class KeysConfig(AppConfig):
    name = "webapp.keys"
    # Stored databases know its tables and migrations by this name.
    label = "api"
