import gc
import os
import sys
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
application = get_wsgi_application()

# What the imports made lives for ever. Walking it in every full collection would stall a request.
import_module(settings.ROOT_URLCONF)
gc.freeze()
# A page of rows makes thousands of short-lived objects, and by default 700 start a collection.
gc.set_threshold(20_000)
# A request gives the interpreter up at each query and file operation. Beside a busy thread, such as
# an import's, it gets it back only after this long, which by default is 5 ms.
sys.setswitchinterval(0.0005)
