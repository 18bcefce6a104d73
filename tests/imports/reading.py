import io
import zipfile

from shaney.imports.corpus import open_path
from shaney.imports.options import Overrides
from shaney.text.cleaning import clean


def records(path, **overrides):
    found = [r for file in open_path(path, Overrides(**overrides)).files for r in file.records()]
    return [record for record in found if not record.skipped_as and clean(record.text)]


def read(path, **overrides):
    return [clean(record.text) for record in records(path, **overrides)]


def saved(folder, name, data):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / name


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
