"""Where the dashboard and the bundled data sets are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them beside it.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app" / "pages").is_dir() else _PACKAGE.parent
