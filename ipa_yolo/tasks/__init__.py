"""The Ultralytics plugin. Importing it keeps Ultralytics from going online or installing packages."""

import os

# Read now, because Ultralytics sets the variable to 1 when it is imported.
REQUESTED_THREADS = os.environ.get("OMP_NUM_THREADS", "")

os.environ.setdefault("YOLO_OFFLINE", "1")
os.environ.setdefault("YOLO_AUTOINSTALL", "false")
