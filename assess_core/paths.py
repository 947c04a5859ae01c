"""Where the dashboard and the bundled data sets are, and where it keeps things."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app" / "pages").is_dir() else _PACKAGE.parent


def user_folder() -> Path:
    """The account's own, whatever the settings say."""
    return platformdirs.user_data_path("assess", appauthor=False)


def data_folder() -> Path:
    """Of the saved links and the kept work."""
    return Path(os.environ.get("ASSESS_STORE") or user_folder() / "studies").expanduser()
