import warnings

import rowcol


def load_text(folder, content, name="t.csv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return rowcol.load(folder / name, **options), " ".join(str(warning.message) for warning in caught)
