"""The least that each kind of workbook must hold, for the kinds that we have no writer of."""

import struct
import zipfile

_END, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def _zip(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def write_ods(path, rows):
    def cell(value):
        if isinstance(value, str):
            text = f' office:value-type="string"><text:p>{value}</text:p>' if value else ">"
            return f"<table:table-cell{text}</table:table-cell>"
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="s">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    _zip(path, {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def write_xlsb(path, rows):
    def record(kind, data=b""):
        number = [kind] if kind < 128 else [kind % 128 + 128, kind // 128]
        return bytes([*number, len(data)]) + data

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    extent = struct.pack("<4I", 0, len(rows) - 1, 0, max(map(len, rows)) - 1)
    sheet = record(129) + record(148, extent) + record(145)
    for i, row in enumerate(rows):
        sheet += record(0, struct.pack("<I13x", i))
        for j, value in enumerate(row):
            at = struct.pack("<I4x", j)
            if isinstance(value, str):
                sheet += record(6, at + text(value)) if value else b""
            else:
                sheet += record(5, at + struct.pack("<d", value))
    listed = record(156, struct.pack("<2I", 0, 1) + text("r") + text("s"))
    link = '<Relationships><Relationship Id="r" Type="{}" Target="{}"/></Relationships>'.format
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    parts = {
        "_rels/.rels": link(kinds + "officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": record(131) + record(143) + listed + record(144) + record(132),
        "xl/_rels/workbook.bin.rels": link(kinds + "worksheet", "worksheets/sheet1.bin"),
        "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
    }
    _zip(path, parts)


def write_xls(path, rows):
    """BIFF8 records in a compound file: a sector of links, one of names, and eight of data."""

    def record(kind, layout="", *values, text=""):
        data = struct.pack("<" + layout, *values) + text.encode("utf-16-le")
        return struct.pack("<2H", kind, len(data)) + data

    def entry(name, kind, child, start, size):
        fields = 2 * len(name) + 2, kind, 1, _FREE, _FREE, child, start, size
        return struct.pack("<64sH2B3I36xIQ", name.encode("utf-16-le"), *fields)

    book = record(0x809, "2H12x", 0x600, 5) + record(0x85, "IH2B", 38, 0, 1, 1, text="s")
    book += record(0xA) + record(0x809, "2H12x", 0x600, 16)
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            if isinstance(value, str):
                book += record(0x204, "4HB", i, j, 0, len(value), 1, text=value) if value else b""
            else:
                book += record(0x203, "3Hd", i, j, 0, value)
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, _END, 0, _END, 0, 0
    )
    links = struct.pack("<10I", 0xFFFFFFFD, _END, *range(3, 10), _END)
    names = entry("Root Entry", 5, 1, _END, 0) + entry("Workbook", 2, _FREE, 2, 4096)
    sectors = head.ljust(512, b"\xff"), links.ljust(512, b"\xff"), names.ljust(512, b"\0")
    path.write_bytes(b"".join(sectors) + (book + record(0xA)).ljust(4096, b"\0"))
