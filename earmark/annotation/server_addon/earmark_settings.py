"""Label Studio's own settings, with Earmark's additions switched on."""

# mypy: ignore-errors
from label_studio.core.settings.label_studio import *  # noqa: F403
from label_studio.core.settings.label_studio import MIDDLEWARE

MIDDLEWARE.append("earmark_next_work.NextWork")
