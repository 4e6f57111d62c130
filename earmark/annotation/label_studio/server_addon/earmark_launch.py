"""Label Studio's own command, with Earmark's additions switched on.

This folder is imported by the server, which has Django and Label Studio but not Earmark.
"""

# mypy: ignore-errors
import os
import sys

from django.conf import settings
from label_studio import server

if __name__ == "__main__":
    sys.path.insert(0, server.LS_PATH)
    os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
    settings.MIDDLEWARE.append("earmark_gate.Gate")
    sys.exit(server.main())
